"""Workspaces as each released format's own commit wrote them."""

import json
import os
import re
import tarfile
from pathlib import Path

import pytest

import textmill as api
from tests.in_process import textmill, textmill_json
from tests.models import tiny
from tests.workspace.formats import write
from textmill.pipeline.config import load_settings
from textmill.runtime.model import Model
from textmill.schemas.card import CARD_PATH
from textmill.workspace.damage import set_aside_damaged
from textmill.workspace.formats import format_1_weights
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions

FORMATS = Path(__file__).with_name("formats")
ARCHIVES = sorted(FORMATS.glob("*.tar.xz"))

each_format = pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)
each_task = pytest.mark.parametrize("task", write.COMMANDS)


@pytest.fixture
def folder(archive, task, tmp_path):
    with tarfile.open(archive) as tar:
        tar.extractall(tmp_path, filter="data")
    return tmp_path / task


def assert_answers_of(version, task, folder, model):
    stored = json.loads(
        (folder / "answers.json").read_bytes(),
        parse_float=lambda number: pytest.approx(float(number), rel=1e-4),
    )
    assert json.loads(json.dumps(write.answers(task, model))) == stored[str(version)]


@each_format
def test_a_fixture_names_no_machine(archive):
    with tarfile.open(archive) as tar:
        for member in filter(tarfile.TarInfo.isfile, tar):
            assert not re.search(rb"/(home|root|tmp|work)/", tar.extractfile(member).read())


@each_format
@each_task
def test_each_version_gives_the_answers_that_it_gave(task, folder):
    for version in (1, 2):
        assert_answers_of(version, task, folder, api.load(folder / "textmill-workspace", version))
    listed = textmill_json("versions", cwd=folder)["versions"]
    assert [(one["state"], one["settings"]["task"]) for one in listed] == [
        ("kept", task),
        ("serving", task),
    ]
    assert "version-2.html" in textmill("report", cwd=folder).stdout


@each_format
@pytest.mark.parametrize("task", ["next-word"])
def test_a_model_without_the_signature_completes_with_its_suggestions(task, folder):
    model = api.load(folder / "textmill-workspace")
    words = [f"{word} " for word, _ in model.suggest("The ", 3)]
    assert [one[:3] for one in model.complete("The ", "fox")] == [(word, 4, 4) for word in words]


@each_format
@each_task
@pytest.mark.runs
def test_the_next_night_is_gated_and_can_be_rolled_back(task, folder):
    workspace = folder / "textmill-workspace"
    write.write_corpus(task, folder, write.NIGHTS[-1] + 100)
    summary = textmill_json(*json.loads((folder / "command.json").read_bytes()), cwd=folder)
    assert (summary["status"], summary["version"]) == ("pushed", 3)
    assert "than version 2" in summary["reason"]
    assert summary["warm_start"] == (not summary["folds"])
    if summary["warm_start"]:  # it goes on from the stored weights
        first, third = (api.load(workspace, n).card.training.history[0].loss for n in (1, 3))
        assert third < first / 2

    for version in (2, 1):
        assert textmill_json("rollback", cwd=folder)["serving"] == version
        assert_answers_of(version, task, folder, api.load(workspace))


@each_format
@pytest.mark.parametrize("task", ["classify"])
@pytest.mark.slow
def test_a_classifier_of_an_earlier_kind_is_followed_by_a_cold_start(task, folder):
    write.write_corpus(task, folder, write.NIGHTS[-1] + 100)
    job = json.loads((folder / "command.json").read_bytes())
    summary = textmill_json(*job, "--set=data.folds=0", cwd=folder)
    assert (summary["status"], summary["warm_start"]) == ("pushed", False)
    assert summary["start_reason"] == "the served model is of an earlier kind"


@each_format
@pytest.mark.parametrize("task", ["classify"])
def test_swapped_labels_are_seen_though_the_ledger_has_none(task, folder):
    job = json.loads((folder / "command.json").read_bytes())
    table = folder / job[1]
    table.write_text(
        re.sub("good|bad", lambda m: "bad" if m[0] == "good" else "good", table.read_text())
    )
    assert "now labelled" in textmill(*job, cwd=folder, expect=3).stderr


@each_format
@each_task
def test_damage_is_found_without_checksums(task, folder):
    workspace = folder / "textmill-workspace"
    os.truncate(workspace / "serving/2/variables/variables.data-00000-of-00001", 1000)
    assert set_aside_damaged(Versions(Workspace(workspace)), load=Model)
    assert_answers_of(1, task, folder, api.load(workspace))


SHAPES = json.loads((FORMATS / "1-weights.json").read_bytes())  # in format 1's order
del SHAPES["classify ngrams"]  # today's is solved, and takes over no weights


@pytest.mark.parametrize("stored", SHAPES.values(), ids=SHAPES)
def test_the_weights_of_every_format_1_network_get_their_names(stored):
    settings = load_settings(None, None, stored["settings"])
    network, _ = tiny.sized(settings, tiny.survey(settings))
    model, architecture = settings.model.model_dump(), network.architecture.model_dump()
    names = format_1_weights(model, architecture, settings.task_spec.labelled)
    assert sorted(names) == sorted(network.named_weights())
    assert [list(network.named_weights()[name].shape) for name in names] == stored["shapes"]


def test_a_card_opens_whatever_became_of_its_settings(writer, tmp_path):
    _, workspace = writer.copy_to(tmp_path)
    file = workspace / "serving/1" / CARD_PATH
    card = json.loads(file.read_bytes())
    file.write_text(json.dumps(card | {"settings": {"network": {"since_renamed": 3}}}))
    assert api.load(workspace).suggest("Her tea")[0].word == "teacher"
    assert "network.since_renamed=3" in textmill("versions", "--workspace", workspace).stdout
