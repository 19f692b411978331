from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf
from scipy.special import expit

from tests import corpora
from textmill.corpus.keys import record_id
from textmill.models.dataset import InMemory
from textmill.models.learning import Plan
from textmill.models.linear.learner import solve
from textmill.models.linear.platt import fit_sigmoids
from textmill.models.network import network_class
from textmill.models.networks.ngrams import block_of
from textmill.pipeline.config import load_settings
from textmill.text.marks import RESERVED
from textmill.text.ngrams import BUCKETS, WORD_BUCKETS
from textmill.text.vocabulary import Vocabulary

ROWS = corpora.reviews(400, list(corpora.MOODS))


def learn(*parts, validation=(), folds=0, **options):
    settings = load_settings(None, None, {"task": "classify", **options})

    def dataset(some):
        columns = ([*zip(*rows, strict=True)] for rows in some if rows)
        return InMemory(*(block_of(t, c, [*map(record_id, t)], settings) for t, c in columns))

    vocabulary = Vocabulary([], settings.tokenizer)
    data = network_class(settings).survey(settings, vocabulary, dataset(parts))
    data = replace(data, validation=dataset([validation]))
    return solve(Plan(settings, data, None, "", folds, "", None))


def logits(learned, *texts):
    return learned.network.text_logits(tf.constant(texts), None).numpy()


def accuracy(held_out):
    return (held_out.scores.argmax(axis=1) == held_out.answers).mean()


@pytest.mark.parametrize("rows", [ROWS, corpora.reviews(400)], ids=["three classes", "two"])
def test_the_graph_scores_text_as_the_solver_did(rows):
    held_out = [*rows[300:], ("", "good"), ("Zebras! 中文", "bad")]
    learned = learn(rows[:300], validation=held_out)
    own = dict(zip(learned.held_out.keys, learned.held_out.scores, strict=True))
    expected = [own[record_id(text)] for text, _ in held_out]
    np.testing.assert_allclose(logits(learned, *dict(held_out)), expected, atol=1e-5)
    assert accuracy(learned.held_out) > 0.95


def test_the_same_seed_gives_the_same_weights():
    first, second = (learn(ROWS).network.coefficients.numpy() for _ in range(2))
    assert np.array_equal(first, second)


def test_noisy_labels_get_a_stronger_penalty_and_a_given_one_stands():
    chance = np.random.default_rng(0)
    noisy = [
        (t, c if chance.random() < 0.5 else str(chance.choice([*corpora.MOODS]))) for t, c in ROWS
    ]
    clean, rough = (learn(rows, folds=3).schedule.cost for rows in (ROWS, noisy))
    assert rough < 1 <= clean
    assert learn(noisy, folds=3, **{"training.cost": 7}).schedule.cost == 7


def test_no_record_is_scored_by_a_model_that_saw_it():
    chance = np.random.default_rng(0)
    held_out = learn([(text, str(chance.integers(2))) for text, _ in ROWS], folds=3).held_out
    assert len(held_out.keys) == len(ROWS)
    assert accuracy(held_out) < 0.58


def test_a_corpus_of_several_blocks_is_learned_from_all():
    parts = [[row for row in ROWS[:300] if row[1] != left_out] for left_out in corpora.MOODS]
    assert accuracy(learn(*parts, validation=ROWS[300:]).held_out) > 0.95


def test_a_class_is_found_by_its_own_name():
    names = {"good": "lostCard", "bad": "late_refund", "so-so": "17"}
    learned = learn([(text, names[label]) for text, label in ROWS[:30]])
    found = logits(learned, "refund", "card").argmax(axis=1)
    assert [learned.network.classes[place] for place in found] == ["late_refund", "lostCard"]


def test_a_short_text_among_long_ones_is_read_by_its_words_alone():
    long = [(" ".join(corpora.sentences(14, n)) + text, c) for n, (text, c) in enumerate(ROWS[:60])]
    learned = learn(long + ROWS[60:63])
    assert len(np.unique(logits(learned, "superbs", "awfuls"), axis=0)) == 1
    assert len(np.unique(logits(learn(ROWS[:60]), "superbs", "awfuls"), axis=0)) == 2


def test_the_export_finds_each_ngrams_row(monkeypatch):
    monkeypatch.setattr("textmill.models.networks.ngrams._MOST_ROWS", 500)
    network = learn(ROWS).network
    assert 300 < network.ngram_rows - RESERVED <= 500
    known = np.flatnonzero(network._row_of >= RESERVED)
    asked = np.clip([*known, *known - 1, *known + 1, WORD_BUCKETS, BUCKETS], 0, BUCKETS - 1)
    found = network.rows_of(tf.ragged.constant([asked])).values.numpy()
    assert np.array_equal(found, network._row_of[asked])


def test_sigmoids_recover_true_probabilities():
    chance = np.random.default_rng(0)
    true = chance.normal([0, -3], 2, (20_000, 2))
    scale, shifts, _ = fit_sigmoids(true / 4 + [1, 0], chance.random(true.shape) < expit(true))
    assert [scale, *shifts] == pytest.approx([4, -4, 0], abs=0.15)
