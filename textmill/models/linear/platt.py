"""From scores to the probability of each label apart (Platt, 1999)."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit


class Sigmoids(NamedTuple):
    scale: float
    """The labels share it, since a rare one has too few held-out records to fit its own."""
    shifts: np.ndarray
    loss: float
    """The mean log loss that is left."""


def fit_sigmoids(scores: np.ndarray, truth: np.ndarray) -> Sigmoids:
    """Both are [records, labels]."""
    records, positives = len(truth), truth.sum(axis=0)
    # A few records that are all right must not yield certainty.
    targets = np.where(truth, (positives + 1) / (positives + 2), 1 / (records - positives + 2))
    means, spread = scores.mean(axis=0), max(float(scores.std(axis=0).mean()), 1e-6)
    standard = (scores - means) / spread

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        logits = standard * point[0] + point[1:]
        errors = expit(logits) - targets
        slopes = np.append((errors * standard).sum(), errors.sum(axis=0))
        return (np.logaddexp(0, logits) - targets * logits).sum(), slopes

    start = np.append(1, logit(targets.mean(axis=0)))
    bounds = [(1e-3, None), *[(None, None)] * len(means)]
    found = minimize(loss, start, jac=True, bounds=bounds, tol=1e-6)
    scale = float(found.x[0]) / spread
    return Sigmoids(scale, (found.x[1:] - scale * means).astype(np.float32), found.fun / truth.size)
