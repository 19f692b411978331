import pytest

from tests import corpora
from tests.command import snapshot, textmill

CASES = {
    "missing path": (["nowhere.txt"], "nowhere.txt"),
    "empty file": (["empty.txt"], "empty"),
    "binary file": (["image.txt"], "image.txt"),
    "too few records": (["few.txt"], "Too few records"),
    "header alone": (["header.csv"], "Too few records"),
    "cut-off file": (["cut.jsonl"], "line 301"),
    "unknown setting": (["good.txt", "--set", "training.epoch=3"], "training.epochs"),
    "unknown recipe": (["good.txt", "--recipe", "nope"], "ballad"),
    "missing config": (["good.txt", "--config", "nope.yaml"], "nope.yaml"),
    "missing list": (["good.txt", "--never-list", "nope.txt"], "nope.txt: no such file"),
    "binary list": (["good.txt", "--word-list", "image.txt"], "image.txt"),
    "list for a classifier": (["two.csv", "--task=classify", "--word-list=few.txt"], "no words"),
    "one class": (["one.csv", "--task=classify"], "two classes"),
    "unseen label": (["two.csv", "--task=classify", "--test=three.csv"], "'so-so'"),
    "too many classes": (["ids.csv", "--task=classify"], "limit is 1,000"),
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "empty.txt").touch()
    (tmp_path / "image.txt").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)) * 8)
    corpora.write_lines(tmp_path / "few.txt", corpora.sentences(3))
    corpora.write_lines(tmp_path / "good.txt", corpora.sentences(300))
    rows = [f'{{"text": "{line}"}}' for line in corpora.sentences(300)]
    corpora.write_lines(tmp_path / "cut.jsonl", [*rows, '{"text": "The mil'])
    corpora.write_table(tmp_path / "header.csv", [])
    corpora.write_table(tmp_path / "one.csv", corpora.reviews(300, ["good"]))
    corpora.write_table(tmp_path / "two.csv", corpora.reviews(300))
    corpora.write_table(tmp_path / "three.csv", corpora.reviews(30, list(corpora.MOODS)))
    corpora.write_table(
        tmp_path / "ids.csv", zip(corpora.sentences(1500), range(1500), strict=True)
    )
    return tmp_path


@pytest.mark.parametrize(("arguments", "cause"), CASES.values(), ids=CASES)
def test_bad_input_gets_one_message_and_no_workspace(folder, arguments, cause):
    done = textmill("run", *arguments, cwd=folder, expect=2)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert cause in done.stderr
    assert not (folder / "textmill-workspace").exists()


def test_bad_input_changes_nothing_in_a_workspace(folder, writer):
    _, workspace = writer.copy_to(folder)
    before = snapshot(workspace)
    textmill("run", "few.txt", "--workspace", workspace, cwd=folder, expect=2)
    assert snapshot(workspace) == before


@pytest.mark.parametrize("command", [["generate"], ["suggest", "a"], ["rollback"]])
def test_a_missing_model_says_how_to_get_one(tmp_path, command):
    assert "textmill run" in textmill(*command, cwd=tmp_path, expect=2).stderr
