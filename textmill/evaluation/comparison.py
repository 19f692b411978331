"""How much of a figure, or of a difference between two models, may be chance."""

import math

import numpy as np
from scipy.special import ndtri, stdtrit

from textmill.schemas.summary import Comparison

_CONFIDENCE = 0.95  # one-sided for a comparison, and two-sided for a margin


def compare(records: int, total: float, squares: float, scale: float) -> Comparison:
    """A paired t-test.

    `total` and `squares` add up each record's extra cost under the candidate, and its square.
    The result is in shares of `scale`.
    """
    scale = max(scale, 1e-9)
    variance = max(squares - total**2 / records, 0) / max(records - 1, 1)
    noise = stdtrit(max(records - 1, 1), _CONFIDENCE) * math.sqrt(variance * records)
    return Comparison(records=records, excess=total / scale, noise=noise / scale)


def share_with_margin(parts: np.ndarray, wholes: np.ndarray) -> tuple[float, float]:
    """The ratio of their sums, and its margin by the delta method. Each pair is one draw."""
    total = max(wholes.sum(), 1)
    share = parts.sum() / total
    error = math.sqrt(np.square(parts - share * wholes).sum()) / total
    return float(share), float(ndtri((1 + _CONFIDENCE) / 2) * error)
