"""Choosing one next token for each row. A row's own values are columns: [rows, 1]."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from textmill.schemas.signatures import USUAL_CANDIDATES


class Sampler(NamedTuple):
    """Draws from the best `top_k` tokens, and of those from the best that hold `top_p` together."""

    inverse_temperature: tf.Tensor
    in_top_k: tf.Tensor  # [rows, candidates]
    top_p: tf.Tensor

    @classmethod
    def of(
        cls, temperature: tf.Tensor, top_k: tf.Tensor, top_p: tf.Tensor, words: int
    ) -> "Sampler":
        top_k = tf.where(temperature > 0, tf.where(top_k > 0, top_k, words), 1)
        candidates = tf.minimum(tf.maximum(tf.reduce_max(top_k), USUAL_CANDIDATES), words)
        in_top_k = tf.cast(tf.range(candidates) < top_k, tf.float32)
        return cls(1 / tf.clip_by_value(temperature, 1e-6, 1e6), in_top_k, top_p)

    def draw(self, logits: tf.Tensor, uniform: tf.Tensor) -> tf.Tensor:
        """`uniform` is a random number in [0, 1)."""
        best, ids = tf.math.top_k(logits, tf.shape(self.in_top_k)[1])
        weights = tf.exp((best - _largest(best)) * self.inverse_temperature) * self.in_top_k
        running = tf.cumsum(weights, axis=1)
        kept = tf.cast(running - weights < self.top_p * _largest(running), tf.float32)
        passed = tf.cast(running < uniform * _largest(running * kept), tf.int32)
        return tf.gather(ids, tf.reduce_sum(passed, axis=1, keepdims=True), batch_dims=1)


def _largest(values: tf.Tensor) -> tf.Tensor:
    return tf.reduce_max(values, axis=1, keepdims=True)


class RecentTokens(NamedTuple):
    """Notices when a row is about to repeat itself. Both fields are [rows, memory]."""

    recent: tf.Tensor  # the last tokens, newest first
    streaks: tf.Tensor  # for each, how many before it match those before the next token

    @classmethod
    def of(cls, recent: tf.Tensor, length: int) -> "RecentTokens":
        """Streaks are counted only as far as a run of `length` needs."""
        before = np.arange(1, recent.shape[1] + 1)[:, None] + np.arange(length - 1)
        contexts = tf.gather(tf.pad(recent, [[0, 0], [0, length]]), before, axis=1)
        matches = tf.cast(contexts == recent[:, None, : length - 1], tf.int32)
        return cls(recent, tf.reduce_sum(tf.math.cumprod(matches, axis=2), axis=2))

    def after(self, ids: tf.Tensor) -> "RecentTokens":
        streaks = (self.streaks + 1) * tf.cast(self.recent == ids, tf.int32)
        return RecentTokens(tf.concat([ids, self.recent[:, :-1]], axis=1), streaks)

    def discourage(self, logits: tf.Tensor, length: int, strength: tf.Tensor) -> tf.Tensor:
        """Lower the logit of each token that would complete a repeated run of `length`."""
        penalties = tf.cast(self.streaks >= length - 1, tf.float32) * strength
        rows = tf.cumsum(tf.ones_like(self.recent), exclusive=True)
        return tf.tensor_scatter_nd_sub(logits, tf.stack([rows, self.recent], axis=2), penalties)
