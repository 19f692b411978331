"""Counts the n-grams of the training split in Beam, and keeps those that several records hold."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import apache_beam as beam
import numpy as np

from textmill.schemas.settings import TextSettings
from textmill.text.marks import BOUNDARY, RESERVED, UNKNOWN
from textmill.text.word_counts import TokenBatch

CONTEXT_TOKENS = 5
MULTIPLIERS = np.array([687194767361, 412316860441, 962072674313, 549755813911, 824633720837])
"""A context's hash is the sum of its ids, each plus one, times these, from the last id back."""
FOLLOWERS = 32
"""The most that are kept for one context. The network knows the rest well enough."""

# A larger corpus is sampled, so that time, memory and the model's size stay level.
_MOST_TOKENS = 3_000_000
_SHARDS, _SAMPLING_STEPS = 31, 10_007
_WORD_MULTIPLIER = 0x5851F42D4C957F2D


class NgramCounts(NamedTuple):
    """A row for each n-gram. Those of one context stand together, the commonest first."""

    contexts: np.ndarray  # hashes
    words: np.ndarray
    counts: np.ndarray
    totals: np.ndarray  # of the context, with the n-grams that were dropped

    @classmethod
    def joined(cls, parts: Iterable["NgramCounts"]) -> "NgramCounts":
        nothing = cls(np.zeros(0, np.int64), *[np.zeros(0, np.int32)] * 3)
        return cls(*map(np.concatenate, zip(nothing, *parts, strict=True)))

    def commonest(self, share: float, ids: int) -> "NgramCounts":
        """That share of the rows, among those whose word is one of the first `ids`.

        Of two that are as common, the one that is likelier after its context says more.
        """
        worth = self.counts * np.sqrt(self.counts / self.totals) * (self.words < ids)
        rows = np.argsort(-worth, kind="stable")[: round(share * len(worth))]
        kept = np.sort(rows[worth[rows] > 0])
        return NgramCounts(*(column[kept] for column in self))


class _Occurrences(NamedTuple):
    contexts: np.ndarray
    words: np.ndarray
    records: np.ndarray
    copies: np.ndarray  # tells a record's copies apart, but not its passages


class SharedNgrams(beam.PTransform):
    """From the fields of `TokenBatch`es to one `NgramCounts`."""

    def __init__(
        self, vocabulary: beam.PCollection, settings: TextSettings, stock_copies: int
    ) -> None:
        super().__init__()
        self._vocabulary, self._settings = vocabulary, settings
        self._stock_copies = max(stock_copies, settings.min_count)

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        sizes = batches | "Sizes" >> beam.Map(lambda fields: len(TokenBatch(*fields).positions))
        tokens = beam.pvalue.AsSingleton(sizes | beam.CombineGlobally(sum))
        ids = beam.pvalue.AsSingleton(self._vocabulary | "Ids" >> beam.Map(_ids))
        least = self._settings.min_count
        return (
            batches
            | beam.FlatMap(_occurrences, ids, tokens, self._settings.predict_ends)
            | beam.GroupByKey()
            | beam.MapTuple(partial(_count, least=least, stock_copies=self._stock_copies))
            | beam.combiners.ToDict()
            | beam.Map(lambda shards: NgramCounts.joined(shards[n] for n in sorted(shards)))
        )


def _ids(words: Sequence[bytes]) -> dict[bytes, int]:
    return {word: RESERVED + rank for rank, word in enumerate(words)}


def _occurrences(
    fields: tuple[np.ndarray, ...], id_of: dict[bytes, int], tokens: int, predict_ends: bool
) -> Iterator[tuple[int, _Occurrences]]:
    batch = TokenBatch(*fields)
    ids = np.array([id_of.get(word, UNKNOWN) for word in batch.words], np.int64)[batch.positions]
    # Each row gets a boundary at its start, and another at its end.
    ids = np.insert(ids, np.repeat(batch.row_splits, 2)[1:-1], BOUNDARY)
    lengths = np.diff(batch.row_splits) + 2
    starts, rows = np.cumsum(lengths) - lengths, np.repeat(np.arange(len(lengths)), lengths)
    places = np.arange(len(ids)) - starts[rows]

    # By its content, so that every engine samples the same rows.
    lot = np.add.reduceat(ids * (places + 1), starts) * MULTIPLIERS[0] % _SAMPLING_STEPS
    wanted = (lot * tokens < _SAMPLING_STEPS * _MOST_TOKENS)[rows]
    if not predict_ends:
        wanted &= (ids != BOUNDARY) & (places > 1)
    copies = np.random.default_rng().integers(1, 2**31, len(lengths), np.int32) * batch.uncut
    words, records = ids.astype(np.int32), batch.records.astype(np.int32)
    contexts, found = np.zeros_like(ids), []
    for length, multiplier in enumerate(MULTIPLIERS, start=1):
        contexts = contexts + (np.roll(ids, length) + 1) * multiplier
        at = np.flatnonzero(wanted & (places >= length))
        found.append((contexts[at], words[at], records[rows[at]], copies[rows[at]]))
    columns = [np.concatenate(column) for column in zip(*found, strict=True)]
    shards = (columns[0] % _SHARDS).astype(np.uint8)
    order, limits = np.argsort(shards, kind="stable"), np.cumsum(np.bincount(shards))
    for shard, some in enumerate(np.split(order, limits[:-1])):
        yield shard, _Occurrences(*(column[some] for column in columns))


def _count(
    shard: int, parts: Iterable[_Occurrences], least: int, stock_copies: int
) -> tuple[int, NgramCounts]:
    seen = _Occurrences(*map(np.concatenate, zip(*parts, strict=True)))
    keys = seen.contexts * _WORD_MULTIPLIER + seen.words
    _, ngram_of, counts = np.unique(keys, return_inverse=True, return_counts=True)

    def holders(marks: np.ndarray) -> np.ndarray:
        repeated = counts[ngram_of] >= least
        # A plain `np.unique` hashes, which takes several times as long.
        pairs = np.sort(ngram_of[repeated] << 32 | marks[repeated].astype(np.uint32))
        return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] >> 32, minlength=len(counts))

    kept = (holders(seen.records) >= least) | (holders(seen.copies) >= stock_copies)
    example = np.zeros(len(counts), int)
    example[ngram_of] = np.arange(len(keys))
    contexts, words, counts = seen.contexts[example[kept]], seen.words[example[kept]], counts[kept]
    order = np.lexsort((words, -counts, contexts))
    ranks = np.arange(len(order)) - np.searchsorted(contexts[order], contexts[order])
    order = order[ranks < FOLLOWERS]
    distinct, totals = np.unique(seen.contexts, return_counts=True)
    totals = totals[np.searchsorted(distinct, contexts[order])]
    numbers = (column.astype(np.int32) for column in (words[order], counts[order], totals))
    return shard, NgramCounts(contexts[order], *numbers)
