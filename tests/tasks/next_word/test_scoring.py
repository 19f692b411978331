import math
from functools import partial

import numpy as np
import pytest
import tensorflow as tf

from tests.models import tiny
from textmill.models.grouping import in_length_groups
from textmill.tasks.next_word import scoring as scoring_module
from textmill.text.marks import BOUNDARY, UNKNOWN


@pytest.fixture(scope="module")
def scoring():
    network, vocabulary = tiny.next_word(tiny.NETWORK_ALONE)
    return tiny.signature("score", network, vocabulary), network


def test_sums_match_the_networks_own_probabilities(scoring):
    score, network = scoring
    ids = [BOUNDARY, 3, UNKNOWN, 4, BOUNDARY]
    logits = network.logits(network.read_all(tf.ragged.constant([ids[:-1]])))
    chances = tf.nn.softmax(logits).numpy()
    found = score(["the zebra cat"])
    assert (found["tokens"], found["bytes"]) == ([4], [14])
    assert found["log_probability"] == pytest.approx(np.log(chances[range(4), ids[1:]]).sum())
    chances[:, UNKNOWN] = -1
    hits = [target in np.argsort(-row)[:3] for row, target in zip(chances, ids[1:], strict=True)]
    assert found["top3"] == [sum(hits)]


def test_a_mixture_gives_the_networks_own_sums_too(scoring):
    texts = ["the zebra cat zebra", "the cat the cat"]
    alone, mixed = scoring[0](texts), tiny.signature("score", *tiny.next_word())(texts)
    for name in ("bits", "log_probability"):
        np.testing.assert_allclose(mixed[f"network_{name}"], alone[name], rtol=1e-5)
    assert all(mixed["bits"] < alone["bits"])


def test_an_unknown_word_pays_for_its_spelling(scoring):
    found = scoring[0](["the cat", "the zeb", "the zebrazebra"])
    spelling = found["bits"] + found["log_probability"] / math.log(2)
    assert found["log_probability"][1] == pytest.approx(found["log_probability"][2])
    assert spelling[0] == pytest.approx(0, abs=1e-4)
    assert 3 * 2 < spelling[1] < spelling[2] - 7 * 2


def test_a_record_scores_the_same_in_any_batch(monkeypatch):
    monkeypatch.setattr(scoring_module, "in_length_groups", partial(in_length_groups, tokens=20))
    texts = ["the cat", "", "a dog sat " * 30, " ", "中文\nthere", "on Zed Zed", "Zed"]
    score = tiny.signature("score", *tiny.next_word())
    together = score(texts)
    for row, text in enumerate(texts):
        for name, alone in score([text]).items():
            assert together[name][row] == pytest.approx(alone[0], rel=1e-4, abs=1e-4)
    assert score([])["tokens"].shape == (0,)
