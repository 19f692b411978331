"""Chooses the vocabulary in Beam, by the records that hold each word.

`tft.vocabulary` can only add counts up, and a record's copies and passages lie in many batches.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import NamedTuple

import apache_beam as beam
import numpy as np
from scipy import sparse

from textmill.schemas.settings import TextSettings
from textmill.text.marks import MASKED

_ANY_WORD = b""  # no token is empty

Tally = tuple[int, int, list[int]]
"""A word's occurrences, the uncut records that hold it with their copies, and which records do."""


class TokenBatch(NamedTuple):
    """A row is a record, or a passage of one."""

    words: np.ndarray  # distinct
    positions: np.ndarray  # of each token, in `words`
    row_splits: np.ndarray
    records: np.ndarray  # a hash for each row, which copies and passages of one record share
    uncut: np.ndarray  # whether each row is all of its record


class CommonWords(beam.PTransform):
    """From the fields of `TokenBatch`es to one list of words, commonest first."""

    def __init__(self, settings: TextSettings, stock_copies: int) -> None:
        """A record with `stock_copies` copies is a stock phrase, and each of them counts."""
        super().__init__()
        self._size, self._least = settings.vocabulary_size, settings.min_count
        self._stock_copies = max(stock_copies, self._least)

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        tallies = batches | beam.FlatMap(_tallies, self._least)
        totals = tallies | beam.CombinePerKey(_Add(self._least))
        # With too few records for any word to pass, as in a single page, each occurrence counts.
        enough = totals | beam.FlatMap(_has_enough_records, self._least)
        limits = self._least, self._stock_copies, beam.pvalue.AsSingleton(enough, False)
        return (
            totals
            | beam.FlatMap(_if_common, *limits)
            | beam.combiners.Top.Largest(self._size)
            | beam.Map(lambda ranked: [word for _, word in ranked])
        )


def _tallies(fields: tuple[np.ndarray, ...], least: int) -> Iterator[tuple[bytes, Tally]]:
    batch = TokenBatch(*fields)
    records, record_of_row = np.unique(batch.records, return_inverse=True)
    rows, words = len(batch.records), len(batch.words)
    cells = np.ones(len(batch.positions), bool), batch.positions, batch.row_splits
    by_row = sparse.csr_array(cells, shape=(rows, words)).T.tocsr()  # [words, rows]
    by_row.sum_duplicates()
    cells = np.ones(rows, bool), record_of_row, np.arange(rows + 1)
    by_record = by_row @ sparse.csr_array(cells, shape=(rows, len(records)))  # [words, records]
    holders, splits = records[by_record.indices], by_record.indptr.tolist()
    occurrences = np.bincount(batch.positions, minlength=words).tolist()
    copies = (by_row @ batch.uncut.astype(np.int64)).tolist()

    yield _ANY_WORD, (0, 0, records[:least].tolist())
    for n, word in enumerate(batch.words.tolist()):
        some = holders[splits[n] : min(splits[n] + least, splits[n + 1])].tolist()
        yield word, (occurrences[n], copies[n], some)


class _Add(beam.CombineFn):
    """It stops collecting records once there are enough."""

    def __init__(self, least: int) -> None:
        self._least = least

    def create_accumulator(self) -> Tally:
        return 0, 0, []

    def add_input(self, total: Tally, more: Tally) -> Tally:
        records = total[2] if len(total[2]) >= self._least else [*{*total[2], *more[2]}]
        return total[0] + more[0], total[1] + more[1], records

    def merge_accumulators(self, totals: Iterable[Tally]) -> Tally:
        return reduce(self.add_input, totals)

    def extract_output(self, total: Tally) -> Tally:
        return total


def _has_enough_records(total: tuple[bytes, Tally], least: int) -> list[bool]:
    word, (_, _, records) = total
    return [len(records) >= least] if word == _ANY_WORD else []


def _if_common(
    total: tuple[bytes, Tally], least: int, stock_copies: int, enough_records: bool
) -> list[tuple[int, bytes]]:
    word, (occurrences, copies, records) = total
    shared = len(records) >= least or copies >= stock_copies
    common = shared if enough_records else occurrences >= least
    return [(occurrences, word)] if common and word not in (_ANY_WORD, MASKED.encode()) else []
