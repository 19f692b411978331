"""One class against the rest, by LIBLINEAR."""

import warnings
from typing import NamedTuple

import numpy as np
import sklearn
from scipy.sparse import csc_array, csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

_TOLERANCE, _MOST_PASSES = 0.1, 100  # the first is LIBLINEAR's own default
_BALANCE = 0.5  # a class's records weigh the ratio of the others to them, to this power


class Regularization(NamedTuple):
    cost: float = 1.0
    """Of a training error, beside the size of the weights."""
    ratio_power: float = 0.5
    """An n-gram is scaled by its naive-Bayes ratio to this power (Wang and Manning, 2012)."""


class Problem:
    def __init__(self, features: csr_array, truth: csc_array, ngrams: int, seed: int) -> None:
        """The first `ngrams` columns of `features` are present or absent. The rest are dense."""
        self.features, self.truth, self._ngrams, self._seed = features, truth, ngrams, seed
        self._holders = np.bincount(features.indices, minlength=features.shape[1])
        self._squares = np.bincount(features.indices, features.data**2, features.shape[1])

    def solve(self, output: int, regularization: Regularization) -> tuple[np.ndarray, float]:
        """The weights and the bias."""
        positive, features = self.truth[:, [output]].toarray()[:, 0], self.features
        if positive.all() or not positive.any():
            return np.zeros(features.shape[1]), 1.0 if positive.any() else -1.0
        scales = np.ones(features.shape[1])
        if regularization.ratio_power:
            scales[: self._ngrams] = self._scales(positive, regularization.ratio_power)
            scaled = scales[features.indices]
            scaled *= features.data
            features = csr_array((scaled, features.indices, features.indptr), features.shape)
        model = LinearSVC(
            C=regularization.cost,
            class_weight={True: (1 / positive.mean() - 1) ** _BALANCE},
            dual=True,
            tol=_TOLERANCE,
            max_iter=_MOST_PASSES,
            random_state=self._seed,
        )
        with warnings.catch_warnings(), sklearn.config_context(assume_finite=True):
            warnings.simplefilter("ignore", ConvergenceWarning)
            model.fit(features, positive)
        return model.coef_[0] * scales, float(model.intercept_[0])

    def _scales(self, positive: np.ndarray, power: float) -> np.ndarray:
        """How much likelier each n-gram is on one side. The features keep their total size."""
        inside = np.bincount(self.features[positive].indices, minlength=len(self._holders))
        inside, outside = (1 + side[: self._ngrams] for side in (inside, self._holders - inside))
        scales = np.abs(np.log(inside * (outside.sum() / inside.sum()) / outside)) ** power
        squares = self._squares[: self._ngrams]
        return scales * np.sqrt(squares.sum() / max(squares @ scales**2, 1e-9))
