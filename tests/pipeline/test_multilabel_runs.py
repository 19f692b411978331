import json
from pathlib import Path

import pytest

import textmill as api
from tests import corpora, in_process
from tests.conftest import _train_once
from tests.in_process import textmill_json
from textmill.serving.rest import Servable

pytestmark = pytest.mark.xdist_group("multilabel")

ROWS = corpora.tagged(760)
BOTH, NONE = "A sailor sings. It is superb. It is awful.", "A sailor sings sad songs, at noon."


def write(path, rows):
    return corpora.write_lines(path, (json.dumps({"text": t, "labels": c}) for t, c in rows))


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    options = "--task=multilabel", "--set=data.folds=0"
    return _train_once(
        tmp_path_factory,
        "tags.jsonl",
        lambda p: write(p, ROWS[:700]),
        *options,
        command=in_process.textmill,
    )


@pytest.fixture
def night(tagger, tmp_path):
    corpus, workspace = tagger.copy_to(tmp_path)
    return lambda rows: in_process.run(write(corpus, rows), workspace, task="multilabel", folds=0)


def test_the_summary_and_the_report(tagger):
    metrics = tagger.summary["metrics"]
    assert min(metrics["micro_f1"], metrics["macro_f1"]) > 0.95
    assert metrics["classes"].keys() == corpora.MOODS.keys()
    page = Path(tagger.summary["report"]).read_text()
    assert all(words in page for words in ("Micro F1", "The weakest classes", "so-so"))
    assert "\uffff" not in page


def test_python_the_command_and_the_server_give_the_same_labels(tagger):
    both, none = api.load(tagger.workspace).classify([BOTH, NONE])
    assert {one.label for one in both.labels} == {"good", "bad"}
    assert (tuple(both), tuple(none), none.labels) == (both.labels[0], (None, None), [])
    found = textmill_json("classify", BOTH, NONE, "--workspace", tagger.workspace)
    assert [len(one["labels"]) for one in found["predictions"]] == [2, 0]
    assert found["labels"] == {"good": 1, "bad": 1}
    servable = Servable(tagger.workspace / "serving/1")
    answer = json.loads(
        servable.predict(servable.check(json.dumps({"instances": [BOTH]}).encode()))
    )
    assert answer["predictions"][0]["chosen"] == [True, True, False]


def test_evaluate_and_mislabels(tagger, tmp_path):
    unseen = api.evaluate(write(tmp_path / "unseen.jsonl", ROWS[700:]), tagger.workspace, against=1)
    assert unseen.metrics["micro_f1"] > 0.95
    assert (unseen.against.metric, unseen.against.difference) == ("micro_f1", 0)
    first = api.mislabels(
        tagger.workspace, write(tmp_path / "a.jsonl", [*ROWS, (BOTH, ["so-so"])])
    )[0]
    assert (first.line, first.label, first.suggested) == (len(ROWS) + 1, "so-so", "bad, good")


@pytest.mark.runs
def test_added_rows_start_warm(night):
    summary = night(ROWS[:720])
    assert (summary.status, summary.version, summary.warm_start) == ("pushed", 2, True)
    assert "than version 1 in log loss" in summary.reason


@pytest.mark.runs
def test_a_label_that_is_added_to_old_records_is_pushed(night):
    summary = night([(t, [*c, "naval"] if "sailor" in t else c) for t, c in ROWS[:700]])
    assert (summary.status, summary.metrics["classes"]["naval"]["recall"]) == ("pushed", 1)


def test_swapped_labels_are_rejected_by_name(night):
    swap = {"good": "bad", "bad": "good"}
    summary = night([(t, [swap.get(one, one) for one in c]) for t, c in ROWS[:700]])
    assert summary.status == "rejected"
    assert "of 'good' are now labelled 'bad'" in summary.reason


@pytest.mark.slow
def test_a_label_on_the_wrong_records_is_judged_by_the_night_before(night):
    summary = night([(t, [*c, "bad"] if "river" in t or "noon" in t else c) for t, c in ROWS[:700]])
    assert summary.status == "rejected"
    assert "worse than version 1" in summary.reason
