import json
import socket
import subprocess
import sys
import time
from contextlib import suppress
from ipaddress import ip_address

import psutil
import pytest
import tensorflow as tf
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.options.pipeline_options_validator import PipelineOptionsValidator
from apache_beam.runners import create_runner

from tests import corpora, job_server
from tests.command import COMMAND, textmill, textmill_json
from tests.faults import _alive, until
from textmill.pipeline.config import load_settings
from textmill.pipeline.engines import beam_options
from textmill.schemas.errors import InputError
from textmill.schemas.job import Job
from textmill.workarounds.beam_killed_worker import WORKER_COMMAND

DATAFLOW = {"engine": "dataflow", "project": "a-shop", "region": "europe-west1", "image": "mill:1"}
FLINK = {"engine": "flink", "flink_master": "localhost:8081"}


def options(settings, *beam_args, inputs="gs://texts/songs", workspace="gs://models/songs"):
    chosen = load_settings(None, None, {"beam": settings})
    job = Job(inputs=[inputs], workspace=workspace, settings=chosen, beam_args=list(beam_args))
    return beam_options(job)


def parsed(arguments):
    return PipelineOptions(arguments).get_all_options()


@pytest.fixture
def offline(monkeypatch):
    """Beam swallows the failure of a look-up, so attempts are counted."""
    attempts = []

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise OSError

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr("google.auth.default", refuse)
    yield
    assert attempts == []


def test_beams_validator_accepts_dataflows_options(offline):
    chosen = PipelineOptions(options(DATAFLOW | {"workers": 8}), dry_run=True)
    validator = PipelineOptionsValidator(chosen, create_runner(chosen.get_all_options()["runner"]))
    assert validator.is_service_runner()
    assert validator.validate() == []
    assert chosen.get_all_options(drop_default=True, retain_unknown_options=True) == {
        "runner": "DataflowRunner",
        "project": "a-shop",
        "region": "europe-west1",
        "max_num_workers": 8,
        "temp_location": "gs://models/songs/beam",
        "staging_location": "gs://models/songs/beam",
        "sdk_container_image": "mill:1",
        "worker_harness_container_image": "mill:1",
        "sdk_location": "container",
        "save_main_session": False,
        "pipeline_type_check": False,
        "beam_plugins": ["textmill.workarounds.beam_plugin"],
        "dry_run": True,
    }


@pytest.mark.parametrize(
    ("workers", "kind", "place"),
    [({"image": "mill:1"}, "DOCKER", "mill:1"), ({"worker_pool": "pool:5"}, "EXTERNAL", "pool:5")],
)
def test_textmill_reaches_flink_as_an_image_or_through_a_pool(workers, kind, place):
    chosen = parsed(options(FLINK | workers))
    assert (chosen["environment_type"], chosen["environment_config"]) == (kind, place)


@pytest.mark.parametrize("local", [{"inputs": "/songs"}, {"workspace": "/songs"}])
def test_flinks_containers_are_refused_a_local_path(local):
    with pytest.raises(InputError, match=r"beam\.image cannot see /songs"):
        options(FLINK | {"image": "mill:1"}, **local)
    assert options(FLINK | {"worker_pool": "pool:5"}, **local)


def test_a_beam_arg_overrides_a_setting_or_stands_for_one(offline):
    arguments = ["--project=b-shop", "--region", "us-east1"]
    chosen = parsed(options(DATAFLOW | {"region": None}, *arguments))
    assert (chosen["project"], chosen["region"]) == ("b-shop", "us-east1")


@pytest.mark.parametrize(
    ("settings", "arguments", "reason"),
    [
        ({"engine": "flink"}, [], "needs beam.flink_master.*; beam.worker_pool or beam.image"),
        (DATAFLOW | {"project": "12345"}, [], "Beam refused.*12345"),
        (DATAFLOW, ["--temp_location=/scratch"], "needs a gs:// --temp_location"),
        (DATAFLOW, ["--temp_location=gs://Capitals/beam"], "Beam refused.*Capitals"),
        ({}, ["--direct_num_workers=many"], "Beam refused.*invalid int value"),
    ],
)
def test_bad_options_are_refused(offline, settings, arguments, reason):
    with pytest.raises(InputError, match=reason):
        options(settings, *arguments)


def test_all_that_dataflow_lacks_is_said_at_once_before_any_work(tmp_path):
    corpus = corpora.write_lines(tmp_path / "in.txt", corpora.sentences(500))
    done = textmill("run", corpus.name, "--set=beam.engine=dataflow", cwd=tmp_path, expect=2)
    for lack in ("beam.project", "beam.region", "beam.image", "gs:// workspace", "gs:// input"):
        assert lack in done.stderr
    assert done.stderr.count("Error") == 1
    assert list(tmp_path.iterdir()) == [corpus]


def tokens(workspace):
    """And the n-grams with their counts."""
    model = tf.saved_model.load(workspace / "serving/1")
    table = model.mixture.table
    return [one.numpy().tolist() for one in (model.tokens, table.checks, table.words, table.counts)]


@pytest.mark.slow
def test_two_processes_give_the_records_and_vocabulary_of_one(writer, tmp_path):
    (tmp_path / "grpc.py").write_text("raise SystemExit('a file of the user was imported')")
    summary = textmill_json(
        *("run", writer.corpus, "--workspace=relative", "--set=beam.workers=2"),
        *("--set=training.max_steps=5", "--set=gate.enabled=false"),
        cwd=tmp_path,
    )
    assert summary["records"] == writer.summary["records"]
    assert tokens(tmp_path / "relative") == tokens(writer.workspace)


@pytest.fixture
def busy(tmp_path):
    """A run that has started two of Beam's workers, and all of its processes."""
    corpus = corpora.write_lines(tmp_path / "in.txt", corpora.sentences(500))
    command = [*COMMAND, "run", corpus, "--set=beam.workers=2"]
    with psutil.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as run:
        try:
            until(lambda: len(_beam_workers(run)) == 2)
            yield run, run.children(recursive=True)
        finally:
            with suppress(psutil.NoSuchProcess):
                run.kill()


def _beam_workers(run):
    time.sleep(0.1)
    with suppress(psutil.NoSuchProcess):  # imports start short-lived processes
        return [one for one in run.children(recursive=True) if one.cmdline() == WORKER_COMMAND]
    return []


@pytest.mark.slow
def test_beams_workers_are_served_on_loopback_and_end_with_a_killed_run(busy):
    run, family = busy
    ports = [one.laddr for one in family[0].net_connections() if one.status == "LISTEN"]
    assert ports
    assert {one.environ()["CUDA_VISIBLE_DEVICES"] for one in _beam_workers(run)} == {"-1"}
    assert all(ip_address(port.ip.removeprefix("::ffff:")).is_loopback for port in ports)
    run.kill()
    until(lambda: not any(map(_alive, family)), seconds=5)


@pytest.mark.slow
def test_a_killed_beam_worker_fails_the_run_and_ends_the_others(busy):
    run, family = busy
    _beam_workers(run)[0].kill()
    assert "lack of memory" in run.communicate(timeout=30)[1]
    assert run.returncode == 1
    until(lambda: not any(map(_alive, family)), seconds=5)


DESCRIBE_WORKERS = """
import json, os, pathlib, sys
import apache_beam as beam

def describe(number, folder):
    facts = [os.getpid(), os.getppid(), "tfx" in sys.modules, os.environ["CUDA_VISIBLE_DEVICES"]]
    pathlib.Path(folder, f"{number}.json").write_text(json.dumps(facts))

with beam.Pipeline(argv=sys.argv[2:]) as pipeline:
    pipeline | beam.Create(range(20)) | beam.Map(describe, sys.argv[1])
"""


@pytest.mark.slow
def test_a_flink_job_runs_in_the_pools_processes(tmp_path):
    """Beam's local job service stands in for Flink."""
    command = [sys.executable, "-m", "textmill.pipeline.worker_pool", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as pool:
        try:
            arguments = options(
                FLINK | {"worker_pool": pool.stdout.readline().strip(), "workers": 2},
                f"--job_server_java_launcher={job_server.write_launcher(tmp_path / 'java')}",
                f"--flink_job_server_jar={tmp_path / 'java'}",
            )
            # In a process of its own, since Beam stops its job server only on exit.
            subprocess.run(
                [sys.executable, "-c", DESCRIBE_WORKERS, tmp_path, *arguments], check=True
            )
        finally:
            pool.terminate()
    seen = {tuple(json.loads(file.read_text())) for file in tmp_path.glob("*.json")}
    assert [rest for _, *rest in seen] == [[pool.pid, True, "-1"]] * 2
    assert not any(psutil.pid_exists(pid) for pid, *_ in seen)
