"""`deploy submit` and `deploy schedule`, through the platforms' own clients."""

import json

import pytest
from google.auth.credentials import AnonymousCredentials
from google.cloud import aiplatform
from google.protobuf import json_format
from kfp.pipeline_spec import pipeline_spec_pb2 as protos

from tests.loopback import listening
from tests.pipeline.platforms.commands import INPUT, WORKSPACE, command, compiled, refusal
from tests.pipeline.platforms.services import KubeflowApi, VertexApi
from textmill.pipeline.platforms.cron import check_cron
from textmill.schemas.errors import InputError

pytestmark = pytest.mark.xdist_group("platforms")
AS_COMPILED = {"inputs": json.dumps([INPUT]), "workspace": WORKSPACE}
AS_COMPILED |= {"accept": 0, "force": 0, "purge": 0}
OTHERS = ["--input=gs://corpus/a", "--input=/b", "--workspace=gs://corpus/other"]
OTHERS += ["--accept", "--purge"]
AS_GIVEN = {
    "inputs": '["gs://corpus/a", "/b"]',
    "workspace": "gs://corpus/other",
    "accept": 1,
    "force": 0,
    "purge": 1,
}


@pytest.fixture
def kubeflow(tmp_path, monkeypatch):
    """The stand-in, and the arguments that reach it."""
    compiled("kubeflow", tmp_path / "spec.yaml", "--volume=models:/mnt/models")
    monkeypatch.setenv("TEXTMILL_KUBEFLOW_TOKEN", "secret")
    with listening(KubeflowApi, made={}) as server:
        yield server, [tmp_path / "spec.yaml", "--endpoint", server.url, "--service-account=mill"]


@pytest.fixture
def vertex(tmp_path, monkeypatch):
    compiled("vertex", tmp_path / "spec.json")
    aiplatform.init(credentials=AnonymousCredentials())
    with listening(VertexApi, made={}) as server:
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", server.url)
        place = ["--endpoint", server.url, "--project=mill", "--region=europe-west4"]
        yield server, [tmp_path / "spec.json", *place, "--service-account=mill@example.com"]


def answer(*arguments):
    return json.loads(command("deploy", *arguments, "--json").stdout)


def assert_uncached(pipeline):
    tasks = json_format.ParseDict(pipeline, protos.PipelineSpec()).root.dag.tasks
    assert [task.caching_options.enable_cache for task in tasks.values()] == [False] * 15


def test_kubeflow_submit(kubeflow):
    server, place = kubeflow
    assert answer("submit", *place, *OTHERS, "--namespace=team") == {"run": "r1"}
    (experiment,), (run,) = server.made["experiments"], server.made["runs"]
    assert (experiment["namespace"], run["experiment_id"]) == ("team", "e1")
    assert (run["runtime_config"], run["service_account"]) == ({"parameters": AS_GIVEN}, "mill")
    assert_uncached(run["pipeline_spec"]["pipeline_spec"])
    assert "/mnt/models" in json.dumps(run["pipeline_spec"]["platform_spec"])


def test_kubeflow_schedule(kubeflow):
    server, place = kubeflow
    assert answer("schedule", *place, "--cron=30 2 * * 1-5") == {"schedule": "s1"}
    assert "s1 already runs" in refusal("deploy", "schedule", *place, "--cron=0 3 * * *")
    (made,) = server.made["recurringruns"]
    assert made["trigger"] == {"cron_schedule": {"cron": "0 30 2 * * 1-5"}}
    assert (made["max_concurrency"], made["no_catchup"], made["mode"]) == ("1", True, "ENABLE")
    assert made["runtime_config"] == {"parameters": AS_COMPILED}
    assert_uncached(made["pipeline_spec"]["pipeline_spec"])


def assert_vertex_job(job, parameters):
    job = json.loads(type(job).to_json(job))
    assert job["runtimeConfig"]["parameterValues"] == parameters
    assert job["runtimeConfig"]["gcsOutputDirectory"] == f"{parameters['workspace']}/pipelines"
    assert job["serviceAccount"] == "mill@example.com"
    assert_uncached(job["pipelineSpec"])


def test_vertex_submit(vertex):
    server, place = vertex
    run = answer("submit", *place, *OTHERS)["run"]
    (job,) = server.made["pipelineJobs"]
    assert run == job.name
    assert_vertex_job(job, AS_GIVEN)


def test_vertex_schedule(vertex):
    server, place = vertex
    name = answer("schedule", *place, "--cron=30 2 * * 1-5")["schedule"]
    assert f"{name} already runs" in refusal("deploy", "schedule", *place, "--cron=0 3 * * *")
    (made,) = server.made["schedules"]
    assert (made.name, made.cron) == (name, "30 2 * * 1-5")
    assert (made.max_concurrent_run_count, made.max_concurrent_active_run_count) == (1, 1)
    assert not made.allow_queueing
    assert_vertex_job(made.create_pipeline_job_request.pipeline_job, AS_COMPILED)


@pytest.mark.parametrize(
    ("platform", "option", "message"),
    [
        ("kubeflow", "--token=wrong", "refused the request (401)"),
        ("kubeflow", "--endpoint=", "--endpoint"),
        ("kubeflow", "--project=mill", "are for Vertex AI"),
        ("kubeflow", "--workspace=/elsewhere", "would vanish"),
        ("vertex", "--project=other", "Permission denied"),
        ("vertex", "--workspace=gs://mistyped/w", "There is no bucket gs://mistyped"),
        ("vertex", "--region=", "needs --project and --region"),
        ("vertex", "--region=moon", "no such region"),
        ("vertex", "--input=songs", "a container cannot read"),
    ],
)
def test_refusals(platform, option, message, request):
    server, place = request.getfixturevalue(platform)
    assert message in refusal("deploy", "submit", *place, option)
    assert server.made == {}


@pytest.mark.parametrize("content", ["", "a: b", "[", "- 1", None])
def test_a_file_that_is_no_spec(content, tmp_path):
    if content is not None:
        (tmp_path / "spec.yaml").write_text(content)
    message = refusal("deploy", "submit", tmp_path / "spec.yaml")
    assert ("No such file" if content is None else "was not written by") in message


@pytest.mark.parametrize("cron", ["*/15 0-6,22 1 JAN-mar sun", "05 2 * * *"])
def test_good_cron(cron):
    assert check_cron(f" {cron} ") == cron


@pytest.mark.parametrize(
    "cron", ["0 30 2 * * *", "@daily", "60 2 * * *", "0 2 * * 7", "0 5-2 * * *", "*/0 * * * *"]
)
def test_bad_cron(cron):
    with pytest.raises(InputError, match="--cron"):
        check_cron(cron)
