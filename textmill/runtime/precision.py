"""How sure a classifier must be of an answer, for its answers to be right so often."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

Bands = Mapping[str, list[int]]
"""Wrong and right answers on held-out records, by the band of their probability."""

_BANDS_A_NAT = 10
_DEVIATIONS = 1.645  # one-sided, at 95%


class Routing(NamedTuple):
    threshold: float
    share: float
    """Of the held-out answers, those that reach it."""


def count_by_band(answers: Iterable[tuple[float, bool]]) -> Counter[tuple[int, bool]]:
    """Each has its probability, and is right or not. Band -1 is for all under a half."""
    clipped = ((min(max(probability, 0.49), 0.9999), right) for probability, right in answers)
    return Counter(
        (math.floor(_BANDS_A_NAT * math.log(p / (1 - p))), right) for p, right in clipped
    )


def routing(bands: Bands, precision: float) -> Routing:
    """The lowest threshold at which the precision is at least that, beyond chance.

    It is never under a half. Such an answer is probably wrong, however good the others are.
    """
    total, answers, right, found = sum(map(sum, bands.values())), 0, 0, Routing(math.inf, 0)
    for band in sorted((int(band) for band in bands if int(band) >= 0), reverse=True):
        answers, right = answers + sum(bands[str(band)]), right + bands[str(band)][1]
        # Wilson's score test.
        if right - precision * answers >= _DEVIATIONS * math.sqrt(
            answers * precision * (1 - precision)
        ):
            found = Routing(1 / (1 + math.exp(-band / _BANDS_A_NAT)), answers / total)
    return found
