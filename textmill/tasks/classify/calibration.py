"""From a classifier's logits to true probabilities, and to answers that find rare classes."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

_BOOSTS = (0.25, 0.5, 0.75)
_LEAST_GAIN = 0.005  # of macro F1, for an answer that is not always the likeliest class


class Calibration(NamedTuple):
    scale: float
    """The inverse of the temperature."""
    shifts: np.ndarray
    """Added to the scaled logits."""
    boosts: np.ndarray
    """Added as well to choose the answer. They lower a rare class's threshold."""

    @classmethod
    def none(cls, classes: int) -> "Calibration":
        return cls(1.0, np.zeros(classes, np.float32), np.zeros(classes, np.float32))


def calibrate(logits: np.ndarray, answers: np.ndarray, class_records: np.ndarray) -> Calibration:
    """On held-out records. `class_records` counts the training records."""
    priors = np.log(class_records) - np.log(class_records).mean()
    # Two classes have records enough to fit a shift of their own, even when they are equally many.
    direction = np.array([-1.0, 1.0]) if len(priors) == 2 else priors
    scale, weight = _fit(logits.astype(float), answers, direction)
    shifts = weight * direction
    boost = _choose_boost(logits * scale + shifts, priors)
    return Calibration(scale, shifts.astype(np.float32), (-boost * priors).astype(np.float32))


def _fit(logits: np.ndarray, answers: np.ndarray, priors: np.ndarray) -> tuple[float, float]:
    """Temperature scaling, which alone would flatten or sharpen the classes' priors too."""
    records, classes = logits.shape
    # As in Platt's method, a few records that are all right must not yield certainty.
    doubt = 1 / (records + 2)
    targets = np.full_like(logits, doubt / (classes - 1))
    targets[np.arange(records), answers] = 1 - doubt

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        scale, weight = point
        scores = log_softmax(logits * scale + weight * priors, axis=1)
        errors = np.exp(scores) - targets
        slopes = np.array([(errors * logits).sum(), errors.sum(axis=0) @ priors + weight])
        return (weight**2 / 2 - (targets * scores).sum()) / records, slopes / records

    bounds = [(np.exp(-6), np.exp(6)), (-5, 5)]
    scale, weight = minimize(loss, [1, 0], jac=True, bounds=bounds, tol=1e-10).x
    return float(scale), float(weight)


def _choose_boost(logits: np.ndarray, priors: np.ndarray) -> float:
    """By the macro F1 that the probabilities expect. A rare class's few labels are noisier."""
    probabilities, classes = softmax(logits, axis=1), len(priors)

    def expected_f1(boost: float) -> float:
        chosen = (logits - boost * priors).argmax(axis=1)
        right = np.bincount(chosen, probabilities[np.arange(len(chosen)), chosen], classes)
        sizes = np.bincount(chosen, minlength=classes) + probabilities.sum(axis=0)
        return float(np.mean(2 * right / np.maximum(sizes, 1e-9)))

    best = max(_BOOSTS, key=expected_f1)
    return best if expected_f1(best) > expected_f1(0) + _LEAST_GAIN else 0.0
