"""When a `needed` test fails, the library has been mended: delete the workaround."""

import gzip
import inspect
import re
import signal
import subprocess
import sys
from contextlib import suppress
from unittest import mock

import apache_beam as beam
import grpc
import pytest
from apache_beam.io.filesystem import CompressedFile
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability.api import beam_fn_api_pb2
from apache_beam.runners.portability.fn_api_runner.fn_runner import FnApiRunner
from apache_beam.runners.worker.worker_pool_main import BeamFnExternalWorkerPoolServicer

from tests.faults import until
from textmill.runtime.beam_options import LOCAL_RUNNER
from textmill.runtime.beam_runner import LocalRunner


def run_a_job(runner, *options):
    with beam.Pipeline(runner, PipelineOptions(list(options))) as pipeline:
        _ = pipeline | beam.Create([1]) | beam.Map(str)
    return runner


def hosts_asked_for(runner, monkeypatch):
    """Whatever is asked for, the servers listen on loopback."""
    hosts, create = set(), grpc.server

    def server(*arguments, **options):
        made = create(*arguments, **options)
        listen = made.add_insecure_port
        made.add_insecure_port = lambda at: (
            hosts.add(at.rpartition(":")[0]) or listen("localhost:0")
        )
        return made

    monkeypatch.setattr(grpc, "server", server)
    run_a_job(runner, "--direct_running_mode=multi_threading")
    return hosts


def test_loopback_is_needed(monkeypatch):
    assert hosts_asked_for(FnApiRunner(), monkeypatch) == {"[::]"}


def test_workers_are_served_on_loopback(monkeypatch):
    assert hosts_asked_for(LocalRunner(), monkeypatch) == {"localhost"}


@pytest.mark.parametrize(
    ("runner", "told"), [(FnApiRunner, False), (LocalRunner, True)], ids=["needed", "mended"]
)
def test_workers_get_the_options(runner, told):
    given = run_a_job(runner(), "--beam_plugin=json")._provision_info.provision_info
    assert ("json" in str(given.pipeline_options)) == told


def test_the_pool_of_our_own_is_needed(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", started := mock.Mock())
    pool = BeamFnExternalWorkerPoolServicer(use_process=True)
    request = beam_fn_api_pb2.StartWorkerRequest(provision_endpoint={"url": "has-the-options"})
    assert not pool.StartWorker(request, None).error
    assert not re.search("has-the-options|PIPELINE_OPTIONS", str(started.call_args))
    assert started.call_count == 1


def test_not_deflating_is_needed():
    for function in (CompressedFile, FileSystems.create, beam.io.WriteToTFRecord):
        assert not [name for name in inspect.signature(function).parameters if "level" in name]


def test_one_local_worker_spends_no_time_deflating(writer):
    (file,) = writer.workspace.glob("pipelines/*/transform/transformed_examples/*/Split-train/*")
    assert file.stat().st_size > len(gzip.decompress(file.read_bytes()))


_JOB_WHOSE_WORKER_IS_KILLED = """
import os, pathlib, sys
import apache_beam as beam
from textmill.workarounds.beam_loopback import loopback_only

def die(_, mark):
    pathlib.Path(mark).touch()
    os.kill(os.getpid(), 9)

options = [sys.argv[1], "--direct_running_mode=multi_processing"]
with loopback_only(), beam.Pipeline(argv=options) as pipeline:
    pipeline | beam.Create([1]) | beam.Map(die, sys.argv[2])
"""
_STOCK_RUNNER = f"--runner={FnApiRunner.__module__}.FnApiRunner"


@pytest.mark.parametrize(
    ("runner", "code"),
    [(_STOCK_RUNNER, None), (LOCAL_RUNNER, -signal.SIGKILL)],
    ids=["needed", "mended"],
)
def test_a_job_ends_with_its_killed_worker(runner, code, tmp_path):
    command = [sys.executable, "-c", _JOB_WHOSE_WORKER_IS_KILLED, runner, tmp_path / "killed"]
    with subprocess.Popen(command) as job:
        try:
            until((tmp_path / "killed").exists, seconds=60)
            with suppress(subprocess.TimeoutExpired):
                job.wait(4)
            assert job.returncode == code
        finally:
            job.kill()


OVERHEAD = """
import inspect, sys
from unittest import mock
import apache_beam as beam
from textmill.workarounds.beam_overhead import avoid_repeated_work

if sys.argv[1] == "mended":
    avoid_repeated_work()
with mock.patch.object(inspect, "signature", wraps=inspect.signature) as counted:
    with beam.Pipeline(argv=sys.argv[2:]) as pipeline:
        numbers = pipeline | beam.Create([1, 2])
        total = beam.pvalue.AsSingleton(numbers | beam.CombineGlobally(sum))
        numbers | beam.Map(lambda n, total: print(n * total), total)
print(counted.call_count)
"""


def test_beam_repeats_its_inspections_and_gives_the_same_without_them():
    (*needed, before), (*mended, after) = (
        subprocess.check_output([sys.executable, "-c", OVERHEAD, way, LOCAL_RUNNER]).split()
        for way in ("needed", "mended")
    )
    assert sorted(needed) == sorted(mended) == [b"3", b"6"]
    assert int(after) < int(before) / 2
