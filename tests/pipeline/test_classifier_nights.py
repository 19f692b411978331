"""What can happen to a labelled corpus overnight, through the real pipeline."""

import random

import pytest

import textmill
from tests import corpora, in_process
from textmill.corpus.keys import record_id

ROWS = corpora.reviews(1500)
HELD_OUT = {"data.folds": 0}  # as for a large corpus


@pytest.fixture
def night(critic, tmp_path):
    corpus, workspace = critic.copy_to(tmp_path)
    return lambda rows: in_process.run(
        corpora.write_table(corpus, rows), workspace, task="classify"
    )


def first_run(tmp_path, rows, **options):
    corpus = corpora.write_table(tmp_path / "rows.csv", rows)
    return in_process.run(corpus, tmp_path / "workspace", task="classify", **options)


def test_swapped_labels_are_rejected_by_name(night):
    summary = night([(text, "bad" if label == "good" else "good") for text, label in ROWS[:900]])
    assert summary.status == "rejected"
    assert "of 'good' are now labelled 'bad'" in summary.reason


@pytest.mark.runs
def test_a_new_class_a_stray_label_and_a_conflict_are_pushed_and_losing_the_class_is_not(night):
    middling = [(f"{text} Or so.", label) for text, label in corpora.reviews(150, ["so-so"])]
    contested = next(text for text, label in ROWS if label == "good")
    summary = night([*ROWS[:900], *middling, ("It is superb.", "godo"), (contested, "bad")])
    assert (summary.status, summary.stray_labels, summary.conflicts) == ("pushed", {"godo": 1}, 1)
    assert summary.conflict_examples[0].labels == ["bad", "good"]
    assert "than version 1" in summary.reason
    assert summary.metrics["classes"].keys() == {"bad", "good", "so-so"}

    summary = night(ROWS[:900])
    assert (summary.status, summary.version) == ("rejected", 2)
    assert "'so-so' is gone" in summary.reason


@pytest.mark.runs
def test_a_class_is_the_same_when_its_commonest_spelling_changes(night, tmp_path):
    summary = night([(text, label.title()) for text, label in ROWS[:950]])
    assert (summary.status, [*summary.metrics["classes"]]) == ("pushed", ["Bad", "Good"])
    assert "than version 1" in summary.reason
    unseen = corpora.write_table(tmp_path / "unseen.csv", [(t, c.upper()) for t, c in ROWS[1400:]])
    found = textmill.evaluate(unseen, tmp_path / "workspace", against=1)
    assert found.metrics["accuracy"] == found.against.metrics["accuracy"] == 1


def test_wrong_labels_are_judged_by_those_of_the_night_before(night):
    chance = random.Random(0)
    summary = night(
        [
            (t, chance.choice(["good", "bad"])) if n % 2 else (t, c)
            for n, (t, c) in enumerate(ROWS[:900])
        ]
    )
    assert summary.status == "rejected"
    assert all(words in summary.reason for words in ("log loss", "reviews.csv", "--accept"))


@pytest.mark.slow
def test_added_rows_start_warm_unless_they_are_of_one_class(tmp_path):
    first_run(tmp_path, ROWS[:700], settings=HELD_OUT)
    grown = first_run(tmp_path, ROWS[:760], settings=HELD_OUT)
    assert (grown.status, grown.version, grown.warm_start) == ("pushed", 2, True)
    lopsided = first_run(
        tmp_path, ROWS[:760] + [r for r in ROWS[760:1200] if r[1] == "bad"], settings=HELD_OUT
    )
    assert (lopsided.status, lopsided.warm_start) == ("pushed", False)
    assert "proportions" in lopsided.start_reason

    # A test file of which the served model has seen every row.
    trained = [row for row in ROWS[:60] if 0.1 < record_id(row[0]) % 10**6 / 10**6 < 0.9]
    seen = corpora.write_table(tmp_path / "seen.csv", trained)
    refused = first_run(tmp_path, ROWS[:1200], settings=HELD_OUT, test=[str(seen)])
    assert refused.status == "rejected"
    assert "seen.csv" in refused.reason


@pytest.mark.runs
def test_a_first_model_that_finds_a_rare_class_is_pushed(tmp_path):
    chance, rows = random.Random(0), []
    for number, sentence in enumerate(corpora.sentences(1000)):
        rare = number % 33 == 0
        # Most rows with the sign of the rare class are usual, so it is never the likeliest.
        sign = rare or chance.random() < 0.04
        rows.append(
            (f"{sentence} It is {'odd' if sign else 'plain'}.", "rare" if rare else "usual")
        )
    summary = first_run(tmp_path, rows)
    assert summary.status == "pushed"
    assert summary.metrics["classes"]["rare"]["recall"] > 0.6


@pytest.mark.runs
def test_near_copies_cannot_make_random_labels_pass(tmp_path):
    chance = random.Random(0)
    endings = [
        "Order {}.",
        "Order {}. Thanks, Ann",
        "Order {}. Regards, Bob Lee",
        "Order a{}@example.org.",
    ]
    labelled = [(text, chance.choice("ab")) for text in corpora.sentences(250)]
    rows = [
        (f"{text} {end.format(chance.randrange(10**5))}", label)
        for text, label in labelled
        for end in endings
    ]
    summary = first_run(tmp_path, rows)
    assert summary.status == "rejected"
    assert summary.metrics["accuracy"] < 0.6
