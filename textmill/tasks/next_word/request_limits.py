"""Refusals inside the signatures, since TensorFlow Serving checks nothing but an input's type."""

import tensorflow as tf

from textmill.models.export import Signature
from textmill.schemas import limits
from textmill.schemas.signatures import REFUSALS


def limited(signature: Signature, any_rows: bool = False, any_length: bool = False) -> Signature:
    """`any_rows` if its memory grows with its text alone, and `any_length` if it reads a part."""

    def checked(*columns: tf.Tensor) -> dict[str, tf.Tensor]:
        inputs = dict(zip(signature.example, columns, strict=True))
        allowed = _conditions(inputs, any_rows, any_length)
        checks = [tf.debugging.Assert(met, [REFUSALS[name]]) for name, met in allowed.items()]
        with tf.control_dependencies(checks):
            columns = tuple(map(tf.identity, columns))
        return signature.function(*columns)

    return signature._replace(function=checked)


def _conditions(
    inputs: dict[str, tf.Tensor], any_rows: bool, any_length: bool
) -> dict[str, tf.Tensor]:
    texts, *others = inputs.values()
    rows, met = tf.size(texts, tf.int64), {}
    if others:
        met["unequal"] = tf.reduce_all(tf.stack([tf.size(one, tf.int64) for one in others]) == rows)
    if not any_rows:
        met["rows"] = rows <= limits.REQUEST_ROWS
    if not any_length:
        lengths = tf.cast(tf.strings.length(texts, "UTF8_CHAR"), tf.int64)
        met["text"] = tf.reduce_max(lengths) <= limits.CONTEXT_CHARACTERS
        met["characters"] = rows + tf.reduce_sum(lengths) <= limits.REQUEST_CHARACTERS
    if "max_words" in inputs:
        most = tf.cast(tf.reduce_max(inputs["max_words"]), tf.int64)
        met["words"] = rows * most <= limits.GENERATED_WORDS
    return met
