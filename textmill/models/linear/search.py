"""Chooses the regularisation on held-out records."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from textmill.models.linear.platt import fit_sigmoids
from textmill.models.linear.svm import Problem, Regularization

_WORK = 25_000_000  # entries of the features that one try may pass to the solver
_OVERHEAD = 150_000  # of a call, likewise
_FEWEST_OUTPUTS = 4
_POWERS = (0.0, 1.0)
_STEP, _MOST_STEPS = 3, 3
_LEAST_GAIN = 0.003  # of the log loss


class Trial(NamedTuple):
    """Records to train on, and others to judge by."""

    problem: Problem
    features: csr_array
    truth: csc_array

    def scores(self, outputs: Sequence[int], regularization: Regularization) -> np.ndarray:
        solutions = (self.problem.solve(output, regularization) for output in outputs)
        return np.stack([self.features @ weights + bias for weights, bias in solutions], axis=1)


def choose(
    trials: Sequence[Trial], cost: float | None, out_of_time: Callable[[], bool]
) -> Regularization:
    """One setting at a time, by the calibrated log loss of a sample of the classes."""
    best = Regularization(cost) if cost else Regularization()
    if not trials:
        return best
    positives = np.sum([trial.truth.sum(axis=0) for trial in trials], axis=0)
    work = sum(trial.problem.features.nnz + _OVERHEAD for trial in trials)
    # The largest classes tell most, and a shuffle breaks ties without favouring the alphabet.
    shuffled = np.random.default_rng(0).permutation(len(positives))
    ranked = shuffled[np.argsort(-positives[shuffled], kind="stable")]
    outputs = ranked[: max(_FEWEST_OUTPUTS, _WORK // work)].tolist()
    truth = np.concatenate([trial.truth[:, outputs].toarray() for trial in trials])

    @cache
    def loss(tried: Regularization) -> float:
        scores = np.concatenate([trial.scores(outputs, tried) for trial in trials])
        return fit_sigmoids(scores, truth).loss

    def improves(tried: Regularization) -> bool:
        return not out_of_time() and loss(tried) < (1 - _LEAST_GAIN) * loss(best)

    for factor in () if cost else (1 / _STEP, _STEP):
        for _ in range(_MOST_STEPS):
            if not improves(tried := best._replace(cost=best.cost * factor)):
                break
            best = tried
    others = (best._replace(ratio_power=power) for power in _POWERS)
    return next(filter(improves, others), best)
