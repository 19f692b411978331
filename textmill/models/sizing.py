"""Defaults that follow the corpus's size.

Each network's points were chosen on the validation splits of corpora from ten thousand to two
million words.
"""

import numpy as np


def by_size(targets: int, points: dict[float, float]) -> float:
    """Interpolate on the logarithm of the corpus's size, and stay level past the ends."""
    return float(np.interp(np.log(targets), np.log(list(points)), list(points.values())))
