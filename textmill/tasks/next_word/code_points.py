"""Strings as rows of code points, padded with zeros, and back."""

import numpy as np
import tensorflow as tf

from textmill.text.folding import TABLED


def decode(texts: tf.Tensor, width: int) -> tf.Tensor:
    """[texts] to [texts, width]. A longer text is cut."""
    wide = tf.strings.unicode_transcode(texts, "UTF-8", "UTF-32-BE")
    return tf.io.decode_raw(wide, tf.int32, little_endian=False, fixed_length=4 * width)


def encode(letters: tf.Tensor) -> tf.Tensor:
    """[texts, width] to [texts], leaving out every zero."""
    splits = tf.pad(tf.cumsum(tf.math.count_nonzero(letters, axis=1)), [[1, 0]])
    values = tf.gather_nd(letters, tf.where(letters))
    return tf.raw_ops.UnicodeEncode(
        input_values=values, input_splits=splits, output_encoding="UTF-8"
    )


def translate(letters: tf.Tensor, table: np.ndarray) -> tf.Tensor:
    """By a table of `text.folding`."""
    # The few letters past int16 stand for themselves, and an export is the smaller for it.
    short = np.where(table < 2**15, table, np.arange(TABLED)).astype(np.int16)
    found = tf.cast(tf.gather(short, tf.minimum(letters, TABLED - 1)), tf.int32)
    return tf.where(letters < TABLED, found, letters)
