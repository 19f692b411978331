"""The n-gram counts as a hash table of plain tensors, since LiteRT has no op that searches."""

import numpy as np
import tensorflow as tf

from textmill.tasks.next_word.tables import stored, take
from textmill.text.marks import PADDING
from textmill.text.ngram_counts import CONTEXT_TOKENS, FOLLOWERS, MULTIPLIERS, NgramCounts

_CHECKS = 2**31 - 1


class NgramTable(tf.Module):
    """Context 0 and n-gram 0 stand for those that are absent."""

    def __init__(self, ngrams: NgramCounts) -> None:
        self._buckets = len(ngrams.contexts) | 1
        order = np.argsort(ngrams.contexts % self._buckets, kind="stable")
        contexts, words, counts, totals = (column[order] for column in ngrams)
        firsts = np.flatnonzero(np.diff(contexts, prepend=-1))
        checks, buckets = contexts[firsts] % _CHECKS, contexts[firsts] % self._buckets
        sizes = np.bincount(buckets, minlength=self._buckets)
        self._probes = max(int(sizes.max()), 1)
        self.first_contexts = stored(1 + np.cumsum(sizes) - sizes)
        self.checks = stored(np.pad(checks, (1, self._probes), constant_values=-1))
        self.totals = stored(np.pad(totals[firsts], (1, 0), constant_values=1))
        self.first_ngrams = stored(np.r_[1, 1 + firsts, 1 + len(words)])
        self.words = stored(np.r_[PADDING, words])
        self.counts = stored(np.r_[1, counts])

    def followers(self, ids: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """What followed the last 1, 2, ... of each row's ids: words, counts, the context's total.

        The first two are [rows, CONTEXT_TOKENS, FOLLOWERS], and padding fills the spare places.
        """
        latest_first = tf.reverse(ids[:, -CONTEXT_TOKENS:], [1])
        hashes = tf.cumsum(tf.cast(latest_first + 1, tf.int64) * MULTIPLIERS, axis=1)[..., None]
        check = tf.cast(hashes % _CHECKS, tf.int32)
        slots = take(self.first_contexts, tf.cast(hashes % self._buckets, tf.int32))
        slots += tf.range(self._probes)
        context = tf.reduce_max(tf.where(take(self.checks, slots) == check, slots, 0), 2, True)
        places = take(self.first_ngrams, context) + tf.range(FOLLOWERS)
        places = tf.where(places < take(self.first_ngrams, context + 1), places, 0)
        return take(self.words, places), take(self.counts, places), take(self.totals, context)
