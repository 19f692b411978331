"""A run that finds its workspace damaged says so, and rebuilds what it can."""

import os
import shutil
import subprocess

import pytest

import textmill as api
from tests import corpora, in_process
from tests.command import COMMAND, textmill
from textmill.corpus.listing import WORKSPACE_MARKER
from textmill.schemas.card import CARD_PATH
from textmill.workspace.damage import set_aside_damaged
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions

WEIGHTS = "variables/variables.data-00000-of-00001"


def cut(path):
    os.truncate(path, path.stat().st_size // 2)


def run(corpus, workspace, **options):
    events = []
    summary = in_process.run(corpus, workspace, task="classify", on_event=events.append, **options)
    return summary, " ".join(event.text for event in events if event.kind == "note")


@pytest.mark.slow
def test_cut_weights_and_a_damaged_metadata_store_are_rebuilt(critic, tmp_path):
    corpus, workspace = critic.copy_to(tmp_path)
    cut(workspace / "serving/1" / WEIGHTS)
    with pytest.raises(api.InputError, match=f"is damaged: {WEIGHTS}"):
        api.load(workspace)
    assert api.status(workspace).damaged == [1]
    summary, notes = run(corpus, workspace)
    assert (summary.status, summary.version) == ("pushed", 2)
    assert "Version 1 is damaged" in notes

    newest = max(workspace.glob("pipelines/*"), key=lambda path: path.stat().st_mtime)
    cut(newest / "metadata.sqlite")
    cut(workspace / "ledgers/2/profile.json")
    summary, notes = run(corpus, workspace, force=True)
    assert (summary.status, summary.version) == ("pushed", 3)
    assert "metadata.sqlite is damaged" in notes

    cut(next(newest.glob("example_gen/examples/*/Split-test/*")))
    cut(next(workspace.glob("ledgers/3/ledger-*")))
    summary, notes = run(corpus, workspace, force=True)
    assert (summary.status, summary.version) == ("pushed", 4)
    assert all(words in notes for words in ("Rebuilding the cache", "ledgers/3 is missing"))


@pytest.mark.parametrize(
    "name", [WEIGHTS, "variables/variables.index", "saved_model.pb", CARD_PATH]
)
@pytest.mark.parametrize("harm", [cut, os.remove])
def test_any_damaged_file_takes_a_version_out_of_service(critic, tmp_path, name, harm):
    _, workspace = critic.copy_to(tmp_path)
    versions = Versions(Workspace(workspace))
    assert not set_aside_damaged(versions)
    harm(workspace / "serving/1" / name)
    assert set_aside_damaged(versions)
    assert (versions.serving(), list(versions.damaged())) == (None, [1])


def test_a_rollback_to_a_damaged_version_is_refused(critic, tmp_path):
    _, workspace = critic.copy_to(tmp_path)
    shutil.copytree(workspace / "serving/1", workspace / "serving/2")
    cut(workspace / "serving/1" / WEIGHTS)
    assert "is damaged" in textmill("rollback", "--workspace", workspace, expect=2).stderr
    assert (api.status(workspace).serving, api.status(workspace).damaged) == (2, [1])
    cut(workspace / "serving/1" / CARD_PATH)
    assert "Version 1 is damaged" in textmill("versions", "--workspace", workspace).stderr


@pytest.mark.parametrize("command", ["run", "rollback"])
def test_a_read_only_workspace_gets_one_line(writer, tmp_path, command):
    corpus, workspace = writer.copy_to(tmp_path)
    corpora.write_lines(corpus, corpora.sentences(1300))
    subprocess.run(["chmod", "-R", "a-w", workspace], check=True)
    # Root writes anywhere, until it gives that up.
    user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    arguments = [command, *[corpus] * (command == "run"), "--workspace", workspace]
    done = subprocess.run([*user, *COMMAND, *arguments], capture_output=True, text=True)
    subprocess.run(["chmod", "-R", "u+w", workspace], check=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "read-only" in done.stderr


@pytest.mark.parametrize("name", [f"serving/1/{WEIGHTS}", "ledgers/1/out-of-fold.npz"])
def test_damage_lets_no_bad_night_through(critic, tmp_path, name):
    corpus, workspace = critic.copy_to(tmp_path)
    cut(workspace / name)
    cut(workspace / WORKSPACE_MARKER)
    swapped = [(text, "bad" if label == "good" else "good") for text, label in corpora.reviews(900)]
    summary, _ = run(corpora.write_table(corpus, swapped), workspace)
    assert summary.status == "rejected"
    assert "version 1" in summary.reason
