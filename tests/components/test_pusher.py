"""The Pusher again, on a finished run's artifacts, in a workspace that has moved on since."""

import json

import numpy as np
import pytest
from tfx.types import standard_artifacts

from textmill.components.pusher import pusher
from textmill.components.served_model import read_baseline
from textmill.models.warm_start import WarmStart
from textmill.schemas.errors import BusyError
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions

ARTIFACTS = {
    "examples": (standard_artifacts.Examples, "example_gen/examples"),
    "statistics": (standard_artifacts.ExampleStatistics, "statistics_gen/statistics"),
    "model": (standard_artifacts.Model, "trainer/model"),
    "served": (standard_artifacts.Model, "served_model/model"),
    "blessing": (standard_artifacts.ModelBlessing, "gate/blessing"),
    "pushed_model": (standard_artifacts.PushedModel, "pusher/pushed_model"),
}


@pytest.fixture
def finished(writer, tmp_path):
    _, workspace = writer.copy_to(tmp_path)
    versions, artifacts = Versions(Workspace(workspace)), {}
    for name, (kind, folder) in ARTIFACTS.items():
        artifacts[name] = kind()
        artifacts[name].uri = str(next(workspace.glob(f"pipelines/*/{folder}/*")))
    artifacts["statistics"].split_names = '["train"]'
    first = versions.served_card()

    def push():
        settings = json.dumps(first.settings | {"data": {"authors": ["ada@example.com"]}})
        pusher.test_call(**artifacts, workspace=str(workspace), settings=settings)

    def serve_first():
        baseline = read_baseline(artifacts["served"].uri).model_copy(update={"served": first})
        next(workspace.rglob("baseline.json")).write_text(baseline.model_dump_json())

    return versions, push, serve_first


def test_a_rejected_cold_start_lets_the_next_run_start_warm(finished):
    versions, push, serve_first = finished
    home, card = versions.workspace, versions.served_card()
    serve_first()
    for name, change in [
        ("decision.json", {"passed": False}),
        ("training.json", {"outgrown": True}),
    ]:
        file = next(home.path.rglob(name))
        file.write_text(json.dumps(json.loads(file.read_bytes()) | change))
    push()
    assert list(versions.all()) == [1]
    assert home.cold_start_rejected(card.version).exists()

    start = WarmStart(str(versions.served_path()), card.training, np.array([]))
    assert start.outgrown([], 10**9) == "the model"
    start.cold_start_rejected = True
    assert start.outgrown([], 10**9) is None


def test_a_verdict_holds_only_for_what_was_served_when_the_run_began(finished):
    versions, push, serve_first = finished
    with pytest.raises(BusyError, match="version 1 is now served"):
        push()  # the run began with nothing served

    serve_first()
    push()
    assert versions.serving() == 2
    assert "ada@" not in versions.served_card().model_dump_json()

    versions.roll_back()  # the same version is served again, but a person now holds it there
    with pytest.raises(BusyError, match="version 1 is now served"):
        push()
    assert list(versions.all()) == [1, 2]
