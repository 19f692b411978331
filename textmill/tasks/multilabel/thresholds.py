"""From scores to each label's probability, and to the threshold at which it is given."""

from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from scipy.special import expit

from textmill.models.linear.platt import fit_sigmoids
from textmill.models.network import HeldOut

_FEWEST_POSITIVES = 5
_LOWEST = 0.1  # threshold, where held-out records say too little
_RARELY = 0.01  # so few records with no label were only overlooked


class Decider(NamedTuple):
    scale: float = 1.0
    shifts: Any = 0.0
    thresholds: Any = 0.5
    always_one: bool = False
    """Whether a text that reaches no threshold gets its likeliest label."""

    @classmethod
    def fitted(cls, held_out: HeldOut | None) -> "Decider":
        if held_out is None:
            return cls()
        truth = held_out.answers
        scale, shifts, _ = fit_sigmoids(held_out.scores, truth)
        columns = zip(expit(held_out.scores * scale + shifts).T, truth.T, strict=True)
        thresholds = np.array([_threshold(*column) for column in columns], np.float32)
        return cls(scale, shifts, thresholds, bool(truth.any(axis=1).mean() > 1 - _RARELY))

    def __call__(self, scores: Any) -> dict[str, tf.Tensor]:
        probabilities = tf.sigmoid(scores * self.scale + self.shifts)
        chosen = probabilities >= self.thresholds
        if self.always_one:
            likeliest = tf.one_hot(tf.argmax(probabilities, 1), tf.shape(scores)[1], True, False)
            chosen = tf.where(tf.reduce_any(chosen, axis=1, keepdims=True), chosen, likeliest)
        return {"chosen": chosen, "probabilities": probabilities}


def _threshold(probabilities: np.ndarray, truth: np.ndarray) -> float:
    """Between two estimates of where the F1 is best, since they err in different ways."""
    order = np.argsort(-probabilities)

    def f1_by_cut(relevance: np.ndarray) -> np.ndarray:
        found = np.cumsum(relevance[order])
        return 2 * found / (np.arange(1, len(found) + 1) + found[-1])

    # True probabilities give their best F1 at half of it (Lipton et al., 2014).
    expected = float(f1_by_cut(probabilities).max() / 2)
    if truth.sum() < _FEWEST_POSITIVES:
        return max(expected, _LOWEST)
    best = f1_by_cut(truth).argmax()
    return (expected + float(probabilities[order[best : best + 2]].mean())) / 2
