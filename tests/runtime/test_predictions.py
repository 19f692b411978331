"""`top`, `precision` and `explain`."""

import pickle

import numpy as np
import pytest

import textmill
from textmill.runtime.evidence import evidence
from textmill.runtime.precision import count_by_band, routing
from textmill.runtime.predictions import predictions


@pytest.fixture(scope="module")
def model(critic):
    return textmill.load(critic.workspace)


def bands_of(probabilities, right):
    counts = count_by_band(zip(probabilities, right, strict=True))
    return {str(band): [counts[band, False], counts[band, True]] for band, _ in counts}


def test_a_prediction_is_still_a_pair(model):
    (found,) = model.classify("It is lovely.", top=5)
    label, probability = pickle.loads(pickle.dumps(found))
    assert found.labels == [(label, probability), ("bad", pytest.approx(1 - probability, abs=1e-6))]
    assert (label, found.unsure, found.evidence) == ("good", False, None)


def test_a_precision_that_too_few_records_vouch_for_leaves_it_unsure(model):
    assert model.classify("It is lovely.", precision=0.95)[0].label == "good"
    (found,) = model.classify("It is lovely.", precision=0.9999)
    assert (found.label, found.unsure, found.labels) == (None, True, [])
    with pytest.raises(textmill.InputError, match=r"such as 0\.95"):
        model.classify("It is lovely.", precision=95)


@pytest.mark.parametrize("precision", [0.9, 0.95])
def test_the_threshold_holds_on_new_records_of_an_overconfident_model(precision):
    chance, reached = np.random.default_rng(0), []
    for _ in range(40):
        shares = chance.beta(3, 0.5, 21_000)
        right = chance.random(len(shares)) < shares**1.5
        found = routing(bands_of(shares[:1000], right[:1000]), precision)
        answered = right[1000:][shares[1000:] >= found.threshold]
        assert len(answered) / 20_000 == pytest.approx(found.share, abs=0.06)
        reached.append(answered.mean())
    assert precision < np.median(reached) < precision + 0.03
    assert min(reached) > precision - 0.02


def test_an_answer_that_is_probably_wrong_is_never_given():
    assert routing(bands_of([0.99] * 999 + [0.3], [True] * 1000), 0.9).threshold >= 0.5


def test_evidence_names_the_telling_word(model):
    good, blank = model.classify(["The miller's café is LOVELY, all winter.", ""], explain=True)
    assert (good.evidence[0].word, blank.evidence) == ("LOVELY", [])


def test_no_piece_of_a_secret_is_evidence(model):
    (found,) = model.classify("It is superb, lovely@clever.example", explain=True)
    assert {"It", "is", "superb"} >= {one.word for one in found.evidence} >= {"superb"}


def test_a_row_is_unsure_if_any_of_its_labels_is_withheld():
    outputs = {"probabilities": np.array([[0.6, 0.99]]), "chosen": np.array([[True, True]])}
    (found,) = predictions(outputs, ["a", "b"], None, 0.9)
    assert (found.label, found.labels, found.unsure) == ("b", [("b", 0.99)], True)


def test_a_word_is_left_out_everywhere_and_nothing_else_is():
    asked = []
    evidence("Art, part; art's ART 中文", lambda texts: asked.extend(texts) or np.zeros(len(texts)))
    assert {", part; art's  中文", "Art, part; art's ART 中"} < set(asked)
