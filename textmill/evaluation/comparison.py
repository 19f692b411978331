"""How much of a figure, or of a difference between two models, may be chance."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from textmill.schemas.summary import Comparison

_CONFIDENCE = 0.95  # one-sided for a comparison, and two-sided for a margin
_DEVIATIONS = float(ndtri((1 + _CONFIDENCE) / 2))


class Estimate(NamedTuple):
    """A metric on some records. By the delta method, its error is the sum of their influences."""

    value: float
    influence: np.ndarray

    @classmethod
    def of_ratio(cls, parts: np.ndarray, wholes: np.ndarray) -> "Estimate":
        total = max(float(wholes.sum()), 1)
        value = float(parts.sum(dtype=float)) / total
        return cls(value, (parts - value * wholes) / total)

    @classmethod
    def of_mean(cls, values: np.ndarray) -> "Estimate":
        return cls.of_ratio(values, np.ones(len(values)))

    def minus(self, other: "Estimate") -> "Estimate":
        """On the same records, which pairs them."""
        return Estimate(self.value - other.value, self.influence - other.influence)

    @property
    def margin(self) -> float:
        return margin_of(float(np.square(self.influence).sum()))

    def noise(self, comparisons: int = 1) -> float:
        """What chance exceeds once in twenty times, in any of so many comparisons (Bonferroni)."""
        freedom = max(len(self.influence) - 1, 1)
        variance = np.square(self.influence).sum() * (freedom + 1) / freedom
        return float(stdtrit(freedom, 1 - (1 - _CONFIDENCE) / comparisons) * math.sqrt(variance))


def margin_of(variance: float) -> float:
    return _DEVIATIONS * math.sqrt(max(variance, 0))


def share_margin(count: float, records: float) -> float:
    """Agresti and Coull's, which is not zero when a few records are all right."""
    share = (count + 2) / (records + 4)
    return margin_of(share * (1 - share) / (records + 4))


def ratio_sums(name: str, parts: np.ndarray, wholes: np.ndarray) -> dict[tuple[str, str], float]:
    """What `ratio_margin` needs, in a form that adds up across workers."""
    x, y = parts.astype(float), wholes.astype(float)
    terms = {"x": x, "y": y, "xx": x * x, "xy": x * y, "yy": y * y}
    return {(name, term): float(values.sum()) for term, values in terms.items()}


def ratio_margin(name: str, sums: Mapping) -> float:
    x, y, xx, xy, yy = (sums[name, term] for term in ("x", "y", "xx", "xy", "yy"))
    ratio = x / max(y, 1)
    return margin_of(xx - 2 * ratio * xy + ratio**2 * yy) / max(y, 1)


def compare(records: int, total: float, squares: float, scale: float) -> Comparison:
    """A paired t-test.

    `total` and `squares` add up each record's extra cost under the candidate, and its square.
    The result is in shares of `scale`.
    """
    scale = max(scale, 1e-9)
    variance = max(squares - total**2 / records, 0) / max(records - 1, 1)
    noise = stdtrit(max(records - 1, 1), _CONFIDENCE) * math.sqrt(variance * records)
    return Comparison(records=records, excess=total / scale, noise=noise / scale)
