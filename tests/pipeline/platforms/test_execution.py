"""Both specs, executed."""

import json
from functools import partial

import pytest

from tests import corpora
from tests.encoders import write_encoder
from tests.pipeline.platforms.commands import INPUT, WORKSPACE, command, compiled
from tests.pipeline.platforms.executing import Kubeflow, Vertex
from tests.pipeline.platforms.forking import forks
from textmill.schemas.card import EXPORT_PATH
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions

pytestmark = pytest.mark.xdist_group("platforms")

PLATFORMS = {"kubeflow": Kubeflow, "vertex": Vertex}
SMALL = ["--set=model.layers=[32]", "--set=model.embedding=16", "--set=training.epochs=12"]
SMALL += ["--set=gate.tolerance=0.2"]  # two starts from scratch differ by several percent
SENTENCES = corpora.sentences(700)


def text_of(lines):
    return "\n".join(lines).encode()


def summary_of(run, last_task, exit_code=0):
    assert ([*run.done][-1], run.last.returncode) == (last_task, exit_code), run.last.stderr[-4000:]
    assert "Traceback" not in run.last.stderr
    return json.loads(run.last.stdout.splitlines()[-1])


@pytest.fixture
def execute(tmp_path, bucket):
    def execute(target, *options, export=False, **parameters):
        options += (f"--set=export.portable={export}",)
        spec = compiled(target, tmp_path / "spec.yaml", *SMALL, *options)
        return PLATFORMS[target](spec, tmp_path, fork, **parameters)

    with forks() as fork:  # after the bucket, whose address is in the environment
        yield execute


# The warm start learns nothing and forgets all.
SPOILED = """
from textmill.models import warm_start
warm_start._RATE, warm_start.WarmStart.copy_weights = 0.0, lambda *_: None
"""


@pytest.mark.runs
def test_nights_on_one_bucket_with_a_second_candidate(execute, bucket):
    bucket.objects["text/monday.txt"] = text_of(SENTENCES[:600])
    execute = partial(execute, export=True)
    run = execute("vertex")
    monday = summary_of(run, "pusher")
    assert (monday["status"], monday["version"], monday["warm_start"]) == ("pushed", 1, False)
    assert len(run.done) == 10
    assert monday["metrics"]["perplexity"] != monday["metrics"]["network_perplexity"]

    for target in PLATFORMS:
        assert summary_of(execute(target), "changes")["status"] == "unchanged"

    bucket.objects["text/tuesday.txt"] = text_of(SENTENCES[600:])
    run = execute("kubeflow", patches={"trainer": SPOILED})
    tuesday = summary_of(run, "cold-pusher")
    assert (tuesday["status"], tuesday["version"]) == ("pushed", 2)
    assert tuesday["start_reason"] == "the gate turned a warm start down"
    assert sum(tuesday["records"].values()) == len(SENTENCES)
    decision = json.loads(bucket.objects["workspace/report-facts.json"])["decision"]
    compared = {check["part"]: check["records"] for check in decision["checks"]}
    assert compared["known"] == monday["records"]["validation"] + monday["records"]["test"]

    assert command("report", "--workspace", WORKSPACE).stdout.strip() == tuesday["report"]
    assert any(name.startswith("workspace/tensorboard/run-") for name in bucket.objects)
    sample = command("generate", "The miller", "--words=3", "--workspace", WORKSPACE).stdout
    assert sample.startswith("The miller ")
    for night in (monday, tuesday):
        inside = f"workspace/serving/{night['version']}/{EXPORT_PATH}/"
        sizes = [len(held) for name, held in bucket.objects.items() if name.startswith(inside)]
        assert sum(sizes) == night["metrics"]["export"]["bytes"]


@pytest.mark.runs
def test_a_purge_of_a_cross_validated_model_of_several_labels_with_an_encoder(execute, tmp_path):
    """On a volume, under which Vertex AI's stand-in keeps its artifacts as it would in a bucket."""
    rows = [(text, ",".join(labels)) for text, labels in corpora.tagged(300)]
    private = [(f"{text} Ask Zebulon.", labels) for text, labels in rows[-5:]]
    feed = corpora.write_table(tmp_path / "feed.csv", rows[:-5] + private)
    options = ["--task=multilabel", f"--encoder={write_encoder(tmp_path / 'encoder')}"]
    given = {"inputs": json.dumps([str(feed)]), "workspace": str(tmp_path / "workspace")}
    first = execute("kubeflow", *options, **given)
    assert summary_of(first, "pusher")["folds"] == 5

    corpora.write_table(feed, rows[:-5])
    summary = summary_of(execute("vertex", *options, purge=1, **given), "pusher")
    assert (summary["version"], summary["folds"], summary["purged"]) == (2, 5, [1])
    assert summary["not_purged"] == [f"minio://mlpipeline/v2/artifacts/textmill/{first.id}"]
    left = [path.name for path in (tmp_path / "workspace/pipelines").rglob("*") if path.is_file()]
    assert left == ["executor_output.json"]


@pytest.mark.runs
def test_a_rejection_fails_the_run_and_is_not_repeated(execute, writer, tmp_path):
    """On a volume, with the input and workspace given at run time."""
    _, workspace = writer.copy_to(tmp_path)
    feed = corpora.write_lines(tmp_path / "feed.txt", SENTENCES[:200])
    given = {"inputs": json.dumps([str(feed)]), "workspace": str(workspace)}
    run = execute("kubeflow", **given)
    summary = summary_of(run, "served-model", exit_code=3)
    assert (summary["status"], summary["version"]) == ("rejected", 1)
    assert "Rejected: Today's corpus is unlike that of version 1" in run.last.stderr

    again = summary_of(execute("kubeflow", **given), "changes", exit_code=3)
    assert "Nothing has changed since then" in again["reason"]
    assert list(Versions(Workspace(workspace)).all()) == [1]


@pytest.mark.parametrize(
    ("inputs", "message"), [(json.dumps([INPUT]), "no such file"), (INPUT, "must be a list")]
)
def test_bad_input_ends_the_first_task(inputs, message, execute, bucket):
    run = execute("vertex", inputs=inputs)
    assert ([*run.done], run.last.returncode, bucket.objects) == (["changes"], 2, {})
    assert message in run.last.stderr
