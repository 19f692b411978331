"""A signal cancels a job on a cluster. tests/pipeline/test_prism.py sends one to a whole run."""

import signal
import time
from types import SimpleNamespace
from unittest import mock

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import GoogleCloudOptions, PipelineOptions
from apache_beam.runners.dataflow import dataflow_runner
from apache_beam.runners.runner import PipelineRunner

from tests.loopback import Handler, listening
from textmill.workarounds.beam_cancel import cancelling_jobs


class Cluster(PipelineRunner):
    """Its job runs until a signal comes, which is sent early or late. The result is Dataflow's."""

    def __init__(self, number=signal.SIGTERM, while_sending=False):
        self.number, self.while_sending = number, while_sending
        job = SimpleNamespace(id="7", current_state=None)
        self.dataflow_client = mock.Mock(get_job=lambda _: job)
        self.result = dataflow_runner.DataflowPipelineResult(job, self)
        self.result.wait_until_finish = self.wait

    def is_fnapi_compatible(self):
        return True

    def run_pipeline(self, pipeline, options):
        self.job_name = options.view_as(GoogleCloudOptions).job_name
        if self.while_sending:
            signal.raise_signal(self.number)
        return self.result

    def wait(self):
        if not self.while_sending:
            signal.raise_signal(self.number)
        time.sleep(10)


def interrupted(cluster, *options):
    usual = signal.getsignal(cluster.number)
    pipeline = beam.Pipeline(cluster, PipelineOptions(list(options)))
    with pytest.raises(KeyboardInterrupt) as caught, cancelling_jobs(), pipeline:
        pass
    assert signal.getsignal(cluster.number) is usual
    return " ".join(caught.value.__notes__)


def test_beam_itself_cancels_nothing(request):
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, usual))
    with pytest.raises(KeyboardInterrupt), beam.Pipeline(cluster := Cluster(signal.SIGINT)):
        pass
    cluster.dataflow_client.modify_job_state.assert_not_called()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("while_sending", [False, True])
def test_a_signal_cancels_the_job(number, while_sending):
    cluster = Cluster(number, while_sending)
    assert interrupted(cluster) == "The Beam job was cancelled."
    cluster.dataflow_client.modify_job_state.assert_called_once_with("7", "JOB_STATE_CANCELLED")


def test_a_job_that_cannot_be_cancelled_is_told_of():
    cluster = Cluster()
    cluster.dataflow_client.modify_job_state.return_value = False
    assert "could not be cancelled" in interrupted(cluster)


class FlinkApi(Handler):
    """The job appears at the second look, beside another user's."""

    def do_GET(self):
        self.server.looks += 1
        jobs = [("other", "nightly"), ("ours", self.server.cluster.job_name)][: self.server.looks]
        self.reply(200, {"jobs": [{"jid": j, "name": n, "state": "RUNNING"} for j, n in jobs]})

    def do_PATCH(self):
        self.server.cancelled.append(self.path)
        self.reply(202, {})


def test_flink_is_asked_itself():
    with listening(FlinkApi, cluster=Cluster(), looks=0, cancelled=[]) as flink:
        options = f"--flink_master={flink.url.removeprefix('http://')}", "--job_name=nightly"
        assert interrupted(flink.cluster, *options) == "The Beam job was cancelled."
    assert flink.cancelled == ["/jobs/ours?mode=cancel"]


def test_a_cluster_that_never_answers_holds_no_signal_up(monkeypatch):
    monkeypatch.setattr("textmill.workarounds.beam_cancel._SENDING_SECONDS", 0.3)
    cluster = Cluster()
    cluster.run_pipeline = lambda *_: cluster.wait()
    assert "has not answered" in interrupted(cluster)
