from collections import Counter
from itertools import compress

import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics as reference

from textmill.corpus.labels import as_set
from textmill.evaluation.pairing import Paired
from textmill.models.network import HeldOut
from textmill.schemas.card import Classes
from textmill.tasks.multilabel.task import Multilabel
from textmill.tasks.multilabel.thresholds import Decider

CLASSES = Classes([("a", 50), ("b", 20), ("c", 5)], 100)


def sample(seed, records=400):
    chance = np.random.default_rng(seed)
    logits = chance.normal([0, -1.5, -4], 2, (records, 3))
    truth = chance.random(logits.shape) < expit(logits)
    return logits, truth, [as_set(compress(CLASSES, row)) for row in truth]


def evaluate(logits, labels):
    task, sums = Multilabel(), Counter()
    found = task.grade({"probabilities": expit(logits), "chosen": logits > 0}, labels, CLASSES)
    for label in set(labels):
        rows = np.array(labels, object) == label
        task.add_up(sums, label, {name: column[rows] for name, column in found.items()})
    return task.metrics(sums)[0], task.estimates(found, np.array(labels, object))


def test_metrics_match_scikit_learns():
    logits, truth, labels = sample(0)
    metrics, estimates = evaluate(logits, labels)
    expected = {
        f"{way}_f1": reference.f1_score(truth, logits > 0, average=way)
        for way in ("micro", "macro")
    }
    expected["log_loss"] = 3 * reference.log_loss(truth.ravel(), expit(logits).ravel())
    assert {name: metrics[name] for name in expected} == pytest.approx(expected)
    assert {name: one.value for name, one in estimates.items()} == pytest.approx(expected)
    assert metrics["exact"] == reference.accuracy_score(truth, logits > 0)


def test_margins_match_the_spread_between_samples():
    samples = [evaluate(*sample(seed)[::2])[0] for seed in range(100)]
    for name in ("micro_f1", "macro_f1", "log_loss"):
        margin = np.mean([one[f"{name}_margin"] for one in samples])
        assert margin == pytest.approx(1.96 * np.std([one[name] for one in samples]), rel=0.25)


def test_thresholds_beat_a_half_on_records_that_they_were_not_fitted_to():
    (logits, truth, _), (unseen, answers, _) = sample(0, 3000), sample(1, 20_000)
    decide = Decider.fitted(HeldOut(None, truth, logits.astype("f4")))
    chosen = decide(unseen.astype("f4"))["chosen"].numpy()
    own, plain = (reference.f1_score(answers, c, average="macro") for c in (chosen, unseen > 0))
    assert own > plain + 0.02
    assert not chosen.any(axis=1).all()
    assert decide._replace(always_one=True)(unseen.astype("f4"))["chosen"].numpy().any(axis=1).all()


def test_a_new_label_does_not_count_against_the_candidate():
    logits, _, labels = sample(0)
    wider = np.insert(logits, 1, 9, axis=1)
    candidate, served = ({"probabilities": expit(s), "chosen": s > 0} for s in (wider, logits))
    grown = Classes([("A", 50), ("added", 90), ("b", 20), ("c", 5)], 100)
    paired = Multilabel().level(
        Paired(candidate, served, np.array(labels, object), None, None), grown, CLASSES
    )
    np.testing.assert_allclose(paired.candidate["log_loss"], paired.served["log_loss"])
    assert paired.candidate["label"].tolist() == paired.served["label"].tolist()
