import numpy as np
import pytest

from textmill.evaluation.drift import Profile, drifts
from textmill.evaluation.ledger import Ledger
from textmill.schemas.corpus import Corpus

ENGLISH = {"the": 0.07, "of": 0.04, "a": 0.03, "and": 0.03}
FRENCH = {"de": 0.06, "la": 0.04, "a": 0.01, "et": 0.03}


def night(records=1000, empty=100, words=ENGLISH, spam=0.2):
    labels = {"spam": round(records * spam), "ham": round(records * (1 - spam))}
    corpus = Corpus(records={"train": records}, skipped={"empty": empty}, labels={"train": labels})
    return corpus, Profile(characters=records * 40, words=words, sampled_words=2000)


@pytest.mark.parametrize("today", [night(), night(5000, 700), night(800), night(spam=0.3)])
def test_ordinary_change_passes(today):
    assert not list(drifts(*today, *night()))


@pytest.mark.parametrize(
    ("today", "reason"),
    [
        (night(empty=4000), "80% of its records are empty"),
        (night(300), "far smaller"),
        (night(words=FRENCH), "another language"),
        (night(spam=0.9), "far out of proportion"),
    ],
)
def test_a_broken_feed_is_named(today, reason):
    (found,) = drifts(*today, *night())
    assert reason in found


def ledger(train, validation, test, taught=None):
    return Ledger(*map(np.array, (train, validation, test, taught or train)))


SERVED = ledger([1, 2, 3], [4], [5, 6])


def test_after_growth_every_new_test_record_is_fair():
    today = ledger([1, 2, 3, 7], [4], [5, 6, 8])
    assert today.only_adds_to(SERVED)
    assert today.unseen_by(SERVED).tolist() == [5, 6, 8]


@pytest.mark.parametrize(
    "today",
    [
        ledger([1, 2], [4], [5, 6, 8]),
        ledger([1, 2, 3], [4], [5, 6, 8], taught=[1, 2, 30]),
        ledger([1, 2], [4], [3, 5, 6]),
    ],
    ids=["removed", "relabelled", "moved to the test split"],
)
def test_after_any_other_change_only_records_held_out_from_both_are_fair(today):
    assert not today.only_adds_to(SERVED)
    assert today.unseen_by(SERVED).tolist() == [5, 6]
