"""The sampled softmax. The full one is most of the cost of training on a large vocabulary."""

import keras
import numpy as np
import tensorflow as tf

from textmill.models.fusing import fused
from textmill.text.marks import PADDING

_ALWAYS_SCORED = 0.4  # the share of samples that goes to the commonest words, in every step
_FLATTENING = 0.6  # the power of frequency by which the other words are drawn


class WordSampler(keras.Layer):
    """Draws the words that stand for the whole vocabulary in one step."""

    def __init__(self, counts: np.ndarray, samples: int) -> None:
        super().__init__(dtype="float32")
        self._head = int(samples * _ALWAYS_SCORED)
        self._draws = samples - self._head
        probabilities = np.maximum(counts[self._head :], 1) ** _FLATTENING
        probabilities /= probabilities.sum()
        self._cumulative = np.cumsum(probabilities)[:-1].astype(np.float32)
        # Less the log of how often a word is expected, the sum estimates the true denominator.
        expected = np.concatenate([np.ones(self._head), probabilities * self._draws])
        self._corrections = -np.log(expected).astype(np.float32)
        self._corrections[PADDING] = -np.inf
        self.seeds = keras.random.SeedGenerator()
        self.built = True

    def draw(self) -> tuple[tf.Tensor, tf.Tensor]:
        """Word ids, and what to add to their logits."""
        # One draw from each of many equal strata varies less than independent draws.
        jitter = keras.random.uniform([self._draws], seed=self.seeds)
        points = (tf.range(self._draws, dtype=tf.float32) + jitter) / self._draws
        drawn = tf.searchsorted(self._cumulative, points) + self._head
        words = tf.concat([tf.range(self._head), drawn], 0)
        return words, tf.gather(self._corrections, words)


@fused
def sampled_totals(
    hidden: tf.Tensor,  # [targets, width]
    own_rows: tf.Tensor,  # of the output table
    own_bias: tf.Tensor,
    others: tf.Tensor,  # [targets, samples]
    offsets: tf.Tensor,  # [samples]
    targets: tf.Tensor,
    words: tf.Tensor,
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """The sums of loss, hits and targets."""
    own = tf.reduce_sum(tf.cast(hidden, tf.float32) * tf.cast(own_rows, tf.float32), 1) + own_bias
    others = tf.cast(others, tf.float32) + offsets
    others = tf.where(targets[:, None] == words, -1e9, others)  # the target counts once
    best = tf.stop_gradient(tf.maximum(own, tf.reduce_max(others, axis=1)))
    total = tf.exp(own - best) + tf.reduce_sum(tf.exp(others - best[:, None]), axis=1)
    weights = tf.cast(targets != PADDING, tf.float32)
    losses, hits = tf.math.log(total) + best - own, tf.cast(own >= best, tf.float32)
    return tf.reduce_sum(losses * weights), tf.reduce_sum(hits * weights), tf.reduce_sum(weights)
