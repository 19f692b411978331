import pytest

from textmill.corpus.keys import digest
from textmill.evaluation.drift import Profile, drifts
from textmill.evaluation.label_drift import lost_classes
from textmill.schemas.corpus import Corpus

ENGLISH = {"the": 0.07, "of": 0.04, "a": 0.03, "and": 0.03}
FRENCH = {"de": 0.06, "la": 0.04, "a": 0.01, "et": 0.03}


def night(records=1000, empty=100, words=ENGLISH, spam=0.2):
    labels = {"spam": round(records * spam), "ham": round(records * (1 - spam))}
    corpus = Corpus(records={"train": records}, skipped={"empty": empty}, labels={"train": labels})
    shares = {digest(word): share for word, share in words.items()}
    return corpus, Profile(characters=records * 40, shares=shares, sampled_words=2000)


@pytest.mark.parametrize("today", [night(), night(5000, 700), night(800), night(spam=0.3)])
def test_ordinary_change_passes(today):
    assert not list(drifts(*today, *night()))


@pytest.mark.parametrize(
    ("today", "reason"),
    [
        (night(empty=4000), "80% of its records are empty"),
        (night(300), "far smaller"),
        (night(words=FRENCH), "another language"),
    ],
)
def test_a_broken_feed_is_named(today, reason):
    (found,) = drifts(*today, *night())
    assert reason in found


@pytest.mark.parametrize(
    ("today", "reason"),
    [(night(spam=0), "'spam' is gone"), (night(spam=0.9), "'ham' is far out of proportion")],
)
def test_a_lost_class_is_named(today, reason):
    (found,) = lost_classes(today[0], night()[0])
    assert reason in found


def test_a_class_that_only_grows_takes_nothing_from_the_others():
    assert not list(lost_classes(night(8200, spam=7400 / 8200)[0], night()[0]))
