"""Real runs, one after another, as a timer would start them."""

import json
import os
import subprocess
import sys

import pytest

import textmill as api
from tests import corpora, in_process
from tests.command import snapshot
from tests.in_process import textmill, textmill_json
from textmill.corpus.listing import WORKSPACE_MARKER
from textmill.schemas.events import StepStarted
from textmill.workspace.housekeeping import KEPT_LOGS, KEPT_PIPELINES, make_room
from textmill.workspace.layout import Workspace
from textmill.workspace.lock import locked


def test_an_unchanged_run_imports_no_tfx_and_writes_nothing(writer, tmp_path):
    corpus, workspace = writer.copy_to(tmp_path)
    before = snapshot(workspace)
    program = (
        "import sys, textmill; summary = textmill.run(*sys.argv[1:]);"
        "print(summary.status, summary.version, {'tfx', 'tensorflow'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, corpus, workspace], text=True)
    assert printed == "unchanged 1 set()\n"
    assert snapshot(workspace) == before


@pytest.mark.slow
def test_growth_a_rollback_and_an_edit(writer, tmp_path):
    corpus, workspace = writer.copy_to(tmp_path)
    command = ["run", corpus, "--workspace", workspace]
    with corpus.open("a", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in corpora.sentences(1400)[1200:])
        file.write("Wombats dig tunnels.\n" * 40)
    grown = textmill_json(*command)
    assert (grown["version"], grown["warm_start"]) == (2, True)
    assert grown["vocabulary_size"] == writer.summary["vocabulary_size"] + 3
    assert api.load(workspace).generate("Wombats", temperature=0) == ["Wombats dig tunnels."]

    assert textmill_json("rollback", "--workspace", workspace)["serving"] == 1
    unchanged = textmill_json(*command)
    assert (unchanged["status"], unchanged["version"]) == ("unchanged", 1)

    # This edit keeps the file's size and time.
    times = corpus.stat()
    corpus.write_bytes(
        corpus.read_bytes().replace(b"Wombats", b"Badgers").replace(b"noon", b"dusk", 1)
    )
    os.utime(corpus, ns=(times.st_atime_ns, times.st_mtime_ns))
    held = textmill_json(*command, expect=3)
    assert ("rolled back" in held["error"], list(held["seconds"])) == (True, ["total"])
    status = textmill_json("status", "--workspace", workspace)
    assert (status["serving"], status["rejected_in_a_row"], status["held_back"]) == (1, 1, [2])

    edited = textmill_json(*command, "--accept")
    assert (edited["version"], edited["warm_start"]) == (3, False)
    assert "removed or edited" in edited["start_reason"]
    assert api.load(workspace).suggest("Womb") == []
    listed = textmill_json("versions", "--workspace", workspace)
    assert [one["state"] for one in listed["versions"]] == ["kept", "withdrawn", "serving"]


@pytest.mark.parametrize("command", ["run", "rollback"])
def test_one_run_at_a_time(writer, tmp_path, command):
    corpus, workspace = writer.copy_to(tmp_path)
    arguments = [corpus] if command == "run" else []
    with locked(Workspace(workspace)):
        done = textmill(command, *arguments, "--workspace", workspace, expect=4)
    assert "Another run" in done.stderr


@pytest.mark.parametrize("file", [WORKSPACE_MARKER, "serving/1/assets.extra/model-card.json"])
def test_a_newer_format_is_refused(writer, tmp_path, file):
    corpus, workspace = writer.copy_to(tmp_path)
    content = json.loads((workspace / file).read_bytes())
    (workspace / file).write_text(json.dumps(content | {"format_version": 99}))
    for command in (["run", corpus], ["generate"], ["versions"]):
        assert "newer textmill" in textmill(*command, "--workspace", workspace, expect=2).stderr


def test_housekeeping_is_bounded_and_spares_other_files(tmp_path):
    home = Workspace(tmp_path)
    home.create()
    theirs = [folder / "mine.log" for folder in (home.logs, home.pipelines, home.checkpoints)]
    for path in theirs:
        path.touch()
    for night in range(40):
        make_room(home, home.pipelines / f"{night:016x}")
        (home.logs / f"run-20270101-0000{night:02}.log").touch()
    assert all(path.exists() for path in theirs)
    assert (home.pipelines / f"{39:016x}").exists()
    assert len(list(home.pipelines.iterdir())) == KEPT_PIPELINES + 1
    assert len(list(home.logs.iterdir())) == KEPT_LOGS + 1


@pytest.mark.slow
def test_input_that_changes_as_the_run_starts_is_neither_cached_nor_remembered(critic, tmp_path):
    corpus, workspace = critic.copy_to(tmp_path)
    corpora.write_table(corpus, corpora.reviews(920))
    whole, remembered = corpus.read_bytes(), (workspace / "last-run.json").read_bytes()

    def cut_short(event):
        if event == StepStarted(step="start"):
            corpus.write_bytes(b"".join(whole.splitlines(keepends=True)[:300]))

    with pytest.raises(api.InputError, match="changed while it was being read"):
        api.run(corpus, workspace, task="classify", on_event=cut_short)
    assert (workspace / "last-run.json").read_bytes() == remembered
    corpus.write_bytes(whole)
    (workspace / "last-run.json").write_text("damaged")
    summary = in_process.run(corpus, workspace, task="classify")
    assert (summary.status, summary.cached) == ("pushed", [])
    assert summary.records["train"] == 920
