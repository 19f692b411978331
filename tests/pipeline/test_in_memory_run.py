import tempfile

import pandas
import pytest

import textmill
from tests import corpora, in_process


@pytest.mark.runs
def test_a_data_frame_trains_and_leaves_no_copy(tmp_path, monkeypatch):
    scratch, workspace = tmp_path / "scratch", tmp_path / "workspace"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    frame = pandas.DataFrame(corpora.reviews(300), columns=["text", "label"])
    frame.loc[::9, "label"] = frame["label"].str.upper()

    assert in_process.run(frame, workspace, task="classify").status == "pushed"
    assert {label for label, _ in textmill.load(workspace).classify(frame["text"])} == {
        "good",
        "bad",
    }
    files = [path for path in [*scratch.rglob("*"), *workspace.iterdir()] if path.is_file()]
    assert not [path for path in files if path.suffix == ".jsonl"]
    assert not [path for path in files if b'{"text":' in path.read_bytes()]
    assert textmill.run(frame.copy(), workspace, task="classify").status == "unchanged"
