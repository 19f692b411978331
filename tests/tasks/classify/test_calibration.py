import numpy as np
import pytest
from scipy.special import softmax

from textmill.tasks.classify.calibration import fit_inverse_temperature


def test_calibration_undoes_overconfidence():
    random = np.random.default_rng(0)
    logits = random.normal(0, 2, (4000, 3))
    answers = np.array([random.choice(3, p=row) for row in softmax(logits, axis=1)])
    assert fit_inverse_temperature(logits * 5, answers) == pytest.approx(1 / 5, rel=0.07)


def test_a_few_right_answers_do_not_give_certainty():
    logits = np.array([[0.0, 1.0]] * 8)
    assert softmax(logits[0] * fit_inverse_temperature(logits, np.ones(8, int)))[
        1
    ] == pytest.approx(0.9, 0.01)
