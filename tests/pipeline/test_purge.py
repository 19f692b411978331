"""Removed text, from `status` to a purge."""

import gzip
import shutil
import zipfile
from contextlib import suppress

import pytest

import textmill as api
from tests import corpora, in_process
from tests.in_process import textmill_json

NAME = "Zebulon"
BRIEFLY = {"training.max_steps": 5, "gate.enabled": False, "completion.mixture": False}


def traces(workspace):
    """The files that hold the name, in any case, even compressed."""
    found = []
    for path in filter(lambda path: path.is_file(), workspace.rglob("*")):
        contents = [path.name.encode(), path.read_bytes()]
        with suppress(OSError, EOFError):
            contents.append(gzip.decompress(contents[1]))
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                contents += map(archive.read, archive.namelist())
        if any(NAME.lower().encode() in content.lower() for content in contents):
            found.append(path.relative_to(workspace))
    return found


@pytest.mark.slow
def test_a_purge_that_is_cut_short_and_then_repeated_leaves_no_trace(writer, tmp_path, monkeypatch):
    corpus, workspace = writer.copy_to(tmp_path)
    lines = [f"{NAME} {line.split(maxsplit=2)[2]}" for line in corpora.sentences(40, seed=1)]
    private = corpora.write_lines(tmp_path / f"{NAME}.txt", lines)
    assert in_process.run([corpus, private], workspace, settings=BRIEFLY).status == "pushed"
    assert {"serving", "pipelines"} <= {path.parts[0] for path in traces(workspace)}
    assert api.status(workspace).holds_removed_text == []

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr("textmill.workspace.versions.Versions.delete", interrupt)
        in_process.run(corpus, workspace, purge=True, settings=BRIEFLY, drop_patterns=[NAME])
    status = api.status(workspace)
    assert (status.last_run.status, status.holds_removed_text) == ("unfinished", [2])
    shutil.copytree(workspace / "serving/2", workspace / "serving/staging-9")

    settings = (f"--set={name}={value}" for name, value in BRIEFLY.items())
    summary = textmill_json("run", corpus, "--purge", *settings, "--workspace", workspace)
    assert (summary["status"], summary["warm_start"], summary["purged"]) == ("pushed", False, [2])
    assert "a purge" in summary["start_reason"]
    assert traces(workspace) == []
    assert sorted(path.name for path in (workspace / "serving").iterdir()) == ["1", "3", "4"]
    assert api.status(workspace).holds_removed_text == []
    assert api.run(corpus, workspace, settings=BRIEFLY).status == "unchanged"
