"""One class against the rest, by LIBLINEAR."""

import warnings
from typing import NamedTuple

import numpy as np
import sklearn
from scipy.sparse import csc_array, csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

_TOLERANCE, _MOST_PASSES = 0.1, 100  # the first is LIBLINEAR's own default
_NAIVE_SHARE = 0.25  # of the SVM's own spread of scores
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
            ratios = self._ratios(positive)
            scales[: self._ngrams] = self._sized(np.abs(ratios) ** regularization.ratio_power)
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
        weights, bias = model.coef_[0] * scales, float(model.intercept_[0])
        if regularization.ratio_power and self.truth.shape[1] == 1:
            return self._towards_naive_bayes(weights, bias, ratios)
        return weights, bias

    def _ratios(self, positive: np.ndarray) -> np.ndarray:
        """The log of how much likelier each n-gram is in the class than outside it."""
        inside = np.bincount(self.features[positive].indices, minlength=len(self._holders))
        inside, outside = (1 + side[: self._ngrams] for side in (inside, self._holders - inside))
        ratios = np.log(inside * (outside.sum() / inside.sum()) / outside)
        return ratios * (self._holders[: self._ngrams] > 0)

    def _sized(self, scales: np.ndarray) -> np.ndarray:
        """So that the features keep their total size, and the cost its meaning."""
        squares = self._squares[: self._ngrams]
        return scales * np.sqrt(squares.sum() / max(squares @ scales**2, 1e-9))

    def _towards_naive_bayes(
        self, weights: np.ndarray, bias: float, ratios: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """Wang and Manning's interpolation, which gains between two classes."""
        ratios = np.pad(ratios, (0, len(weights) - self._ngrams))
        own, naive = self.features @ weights, self.features @ ratios
        share = _NAIVE_SHARE * own.std() / max(naive.std(), 1e-9)
        return weights + share * ratios, bias - share * naive.mean()
