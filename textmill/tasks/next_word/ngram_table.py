"""The n-gram counts as a hash table of plain tensors, since LiteRT has no op that searches."""

import numpy as np
import tensorflow as tf

from textmill.tasks.next_word.tables import narrow, stored, take
from textmill.text.marks import PADDING
from textmill.text.ngram_counts import CONTEXT_TOKENS, FOLLOWERS, MULTIPLIERS, NgramCounts

_CHECKS = 32_749  # the largest prime that int16 holds
_CONTEXTS_A_BUCKET = 3
LOG_COUNTS = np.log(np.maximum(np.arange(256) + 1, 3e6 ** np.linspace(0, 1, 256))).astype("f4")
"""A count is stored as its place here, in a byte: exactly up to 74, and then within 3%."""


def _levels(counts: np.ndarray) -> np.ndarray:
    return np.searchsorted((LOG_COUNTS[1:] + LOG_COUNTS[:-1]) / 2, np.log(counts))


class NgramTable(tf.Module):
    """A row for each n-gram, by its context's bucket. Row 0 stands for one that is absent."""

    def __init__(self, ngrams: NgramCounts) -> None:
        _, context_of, sizes = np.unique(ngrams.contexts, return_inverse=True, return_counts=True)
        self._buckets = (len(sizes) // _CONTEXTS_A_BUCKET) | 1
        self._buckets += 2 * (self._buckets % _CHECKS == 0)  # or a check would only repeat it
        # With a bucket's largest context last, few rows come before the one that is sought.
        order = np.lexsort((ngrams.contexts, sizes[context_of], ngrams.contexts % self._buckets))
        contexts, words, counts, totals = (column[order] for column in ngrams)
        buckets = contexts % self._buckets
        starts = np.searchsorted(buckets, np.arange(self._buckets + 1))
        firsts = np.flatnonzero(np.diff(contexts, prepend=-1))
        self._probes = 1 + int((firsts - starts[buckets[firsts]]).max(initial=0))
        self.starts = stored(1 + starts)
        self.checks = stored(np.r_[-1, contexts % _CHECKS], np.int16)
        self.words = narrow(np.r_[PADDING, words])
        self.counts, self.totals = (
            stored(_levels(np.r_[1, c]), np.uint8) for c in (counts, totals)
        )

    def followers(self, ids: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """What followed the last 1, 2, ... of each row's ids: words, log counts, the log total.

        The first two are [rows, CONTEXT_TOKENS, FOLLOWERS], and padding fills the spare places.
        """
        latest_first = tf.reverse(ids[:, -CONTEXT_TOKENS:], [1])
        hashes = tf.cumsum(tf.cast(latest_first + 1, tf.int64) * MULTIPLIERS, axis=1)[..., None]
        check, bucket = (tf.cast(hashes % size, tf.int32) for size in (_CHECKS, self._buckets))
        start, end = take(self.starts, bucket), take(self.starts, bucket + 1)

        def of_the_context(places: tf.Tensor) -> tf.Tensor:
            inside = tf.where(places < end, places, 0)
            return tf.where(take(self.checks, inside) == check, inside, 0)

        found = tf.minimum(of_the_context(start + tf.range(self._probes)), 1)
        first = start + tf.argmax(found, 2, tf.int32)[..., None]
        places = of_the_context(first + tf.range(FOLLOWERS))
        levels = take(self.counts, places), take(self.totals, places[..., :1])
        return take(self.words, places), *(tf.gather(LOG_COUNTS, one) for one in levels)
