import numpy as np
import pytest
from scipy.special import softmax

from textmill.tasks.classify.calibration import calibrate


def drawn(logits):
    random = np.random.default_rng(0)
    return np.array([random.choice(len(row), p=row) for row in softmax(logits, axis=1)])


def test_calibration_undoes_overconfidence():
    logits = np.random.default_rng(0).normal(0, 2, (4000, 3))
    found = calibrate(logits * 5, drawn(logits), np.ones(3))
    assert found.scale == pytest.approx(1 / 5, rel=0.07)
    assert not found.boosts.any()


def test_a_few_right_answers_do_not_give_certainty():
    logits = np.array([[0.0, 1.0]] * 8)
    scale, shifts, _ = calibrate(logits, np.ones(8, int), np.ones(2))
    assert softmax(logits[0] * scale + shifts)[1] == pytest.approx(0.9, 0.01)


def test_a_rare_class_gets_a_lower_threshold_and_true_probabilities():
    logits = np.random.default_rng(0).normal([0, -5], [0, 1.8], (6000, 2))
    answers = drawn(logits)
    found = calibrate(logits, answers, np.bincount(answers))
    calibrated = logits * found.scale + found.shifts
    assert softmax(calibrated, axis=1)[:, 1].mean() == pytest.approx(answers.mean(), rel=0.05)
    plain, boosted = ((calibrated + b).argmax(axis=1)[answers == 1] for b in (0, found.boosts))
    assert boosted.mean() > 2 * plain.mean()
