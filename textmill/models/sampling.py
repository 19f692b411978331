"""Choosing one next token for each row."""

import numpy as np
import tensorflow as tf

FORBIDDEN = -1e9


def sample(
    logits: tf.Tensor,  # [rows, vocabulary]
    temperature: tf.Tensor,  # [rows], like those below
    top_k: tf.Tensor,
    top_p: tf.Tensor,
    chance: tf.Tensor,  # uniform on [0, 1)
) -> tf.Tensor:
    """Draw from the best `top_k` tokens, and of those from the best that hold `top_p` together."""
    best, ids = tf.math.top_k(logits, tf.maximum(tf.reduce_max(top_k), 1))
    scaled = (best - best[:, :1]) / tf.maximum(temperature, 1e-6)[:, None]
    places = tf.range(tf.shape(best)[1])
    allowed = (places < top_k[:, None]) & (best > FORBIDDEN / 2)
    weights = tf.where(allowed, tf.exp(scaled), 0.0)
    before = tf.cumsum(weights, axis=1, exclusive=True)
    kept = before < top_p[:, None] * tf.reduce_sum(weights, axis=1, keepdims=True)
    running = tf.cumsum(tf.where(kept, weights, 0.0), axis=1)
    place = tf.reduce_sum(tf.cast(running < chance[:, None] * running[:, -1:], tf.int32), axis=1)
    return tf.gather(ids, place, batch_dims=1)


def discourage_repeats(
    logits: tf.Tensor, recent: tf.Tensor, length: int, rows: tf.Tensor
) -> tf.Tensor:
    """In the chosen rows, all but rule out a token that repeats a run of `length` in `recent`."""
    starts = np.arange(recent.shape[1] - length + 1)
    runs = tf.gather(recent, starts[:, None] + np.arange(length), axis=1)  # [rows, starts, length]
    repeats = tf.reduce_all(runs[:, :, :-1] == recent[:, None, 1 - length :], axis=2)
    found = tf.where(repeats & rows[:, None], name="repeats")
    tokens = tf.cast(tf.gather_nd(runs[:, :, -1], found), tf.int64)
    penalties = tf.fill(tf.shape(tokens), -1e3)
    return tf.tensor_scatter_nd_add(logits, tf.stack([found[:, 0], tokens], axis=1), penalties)
