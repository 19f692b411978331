"""`status`, `evaluate`, and failures as JSON."""

import subprocess
import sys

import pytest

import textmill as api
from tests import command, corpora, in_process
from tests.in_process import textmill, textmill_json
from textmill.evaluation.ledger import Ledger


def test_status_follows_every_ending_and_loads_no_tensorflow(critic, tmp_path):
    corpus, workspace = critic.copy_to(tmp_path)
    original = corpus.read_bytes()

    def status():
        found = api.status(workspace)
        return found.serving, found.last_run.status, found.rejected_in_a_row

    assert status() == (1, "pushed", 0)
    corpora.write_table(corpus, corpora.reviews(200))
    for _ in range(2):
        in_process.run(corpus, workspace, task="classify")
    assert status() == (1, "rejected", 2)
    assert "far smaller" in textmill("status", "--workspace", workspace).stdout
    with pytest.raises(api.InputError):
        api.run(tmp_path / "missing.csv", workspace, task="classify")
    assert status() == (1, "failed", 2)
    corpus.write_bytes(original)
    api.run(corpus, workspace, task="classify")
    assert status() == (1, "unchanged", 0)
    assert api.status(workspace).holds_removed_text == []

    program = (
        "import sys, textmill; textmill.status(sys.argv[1]); sys.exit('tensorflow' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, workspace], check=True)


def test_evaluate_agrees_with_classify(critic, tmp_path):
    rows = corpora.reviews(1000)[850:]
    rows[:10] = [(text, "bad" if label == "good" else "good") for text, label in rows[:10]]
    file = corpora.write_table(
        tmp_path / "rows.csv", [*rows, ("It is plain.", "so-so"), ("No.", "")]
    )
    found = textmill_json("evaluate", file, "--against=1", "--workspace", critic.workspace)
    answers = api.load(critic.workspace).classify([text for text, _ in rows])
    right = sum(answer.label == label for answer, (_, label) in zip(answers, rows, strict=True))
    assert found["metrics"]["accuracy"] == pytest.approx(right / 151)
    assert (found["trained_on"], found["unknown_labels"]) == (50, {"so-so": 1})
    assert found["skipped"] == {"no label": 1}
    assert [found["against"][key] for key in ("version", "difference", "margin")] == [1, 0, 0]


@pytest.mark.slow
def test_evaluate_tells_two_versions_apart(writer, tmp_path):
    corpus, workspace = writer.copy_to(tmp_path)
    worse = {"training.max_steps": 40, "completion.mixture": False}
    in_process.run(corpus, workspace, settings=worse, accept=True)
    unseen = corpora.sentences(1500)[1200:]
    file = corpora.write_lines(tmp_path / "unseen.txt", unseen)
    found = api.evaluate(file, workspace, against=1)
    new, old = (api.load(workspace, number).score(unseen)["bits_per_byte"] for number in (2, 1))
    assert found.against.difference == pytest.approx(new - old, rel=1e-4)
    assert 0 < found.against.margin < found.against.difference
    shown = textmill("evaluate", file, "--against=1", "--workspace", workspace).stdout
    assert "version 1 is better" in shown

    ledger = Ledger.load(workspace / "ledgers/2")
    ledger._replace(splits=ledger.splits * 0 + 2).save(workspace / "ledgers/2")  # it saw nothing
    with pytest.raises(api.InputError, match="Only one of versions 2 and 1 trained"):
        api.evaluate(corpora.write_lines(file, [corpora.CHORUS]), workspace, against=1)


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "nowhere.txt"],
        ["run"],
        ["run", "a", "--task=none"],
        ["status"],
        ["evaluate", "a"],
        ["nonsense"],
    ],
)
def test_with_json_every_failure_prints_an_object(tmp_path, arguments):
    found = command.textmill_json(*arguments, cwd=tmp_path, expect=2)
    assert (bool(found["error"]), found["exit_code"]) == (True, 2)
