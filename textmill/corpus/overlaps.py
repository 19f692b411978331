"""Finds files that are exports of the same records, taken on different days."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

_FEWEST_RECORDS = 20
_SHARED = 0.8  # of the smaller file's distinct records


def overlapping(records: Iterable[tuple[str, int]]) -> dict[str, str]:
    """From each record's file and id, the first file of the series that each file is in.

    Only neighbours by name are compared, so the time grows with the records alone.
    """
    ids = defaultdict(set)
    for file, record in records:
        ids[file].add(record)
    series: dict[str, str] = {}
    names = sorted(name for name, held in ids.items() if len(held) >= _FEWEST_RECORDS)
    for earlier, later in pairwise(names):
        smaller, larger = sorted((ids[earlier], ids[later]), key=len)
        if len(smaller & larger) >= _SHARED * len(smaller):
            series[later] = series.setdefault(earlier, earlier)
    return series
