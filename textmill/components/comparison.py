"""Compares two models on the same records, and says how much of the difference may be chance."""

import math

from scipy.special import stdtrit

from textmill.schemas.summary import Comparison

_CONFIDENCE = 0.95  # one-sided


def compare(records: int, total: float, squares: float, scale: float) -> Comparison:
    """A paired t-test.

    `total` and `squares` add up each record's extra cost under the candidate, and its square.
    The result is in shares of `scale`.
    """
    scale = max(scale, 1e-9)
    variance = max(squares - total**2 / records, 0) / max(records - 1, 1)
    noise = stdtrit(max(records - 1, 1), _CONFIDENCE) * math.sqrt(variance * records)
    return Comparison(records=records, excess=total / scale, noise=noise / scale)
