"""Ragged operations that trust their input.

TensorFlow's own add run-time checks, which make a graph slower to trace, load and call.
"""

from collections.abc import Callable

import tensorflow as tf

_PIECE_BYTES = 100_000  # the hash tables of a piece this size stay in a core's own cache


def cut(values: tf.Tensor, splits: tf.Tensor) -> tf.RaggedTensor:
    return tf.RaggedTensor.from_row_splits(values, splits, validate=False)


def of_lengths(values: tf.Tensor, lengths: tf.Tensor) -> tf.RaggedTensor:
    return tf.RaggedTensor.from_row_lengths(values, tf.cast(lengths, tf.int64), validate=False)


def column(rows: tf.RaggedTensor, value: int) -> tf.RaggedTensor:
    """As many rows, each with that value alone."""
    count = rows.nrows()
    return cut(tf.fill([count], tf.constant(value, rows.dtype)), tf.range(count + 1))


def of_positions(values: tf.Tensor, positions: tf.Tensor, bounds: tf.Tensor) -> tf.RaggedTensor:
    """Each value has a position, and a row holds those from one bound up to the next."""
    return cut(values, tf.searchsorted(positions, bounds, "left", tf.int64))


def merge(outer: tf.RaggedTensor, inner: tf.RaggedTensor) -> tf.RaggedTensor:
    """Replace each value of `outer` with all of its row in `inner`."""
    return cut(inner.values, tf.gather(inner.row_splits, outer.row_splits))


def keep(rows: tf.RaggedTensor, wanted: tf.Tensor) -> tf.RaggedTensor:
    """`wanted` has a flag for each value."""
    places = tf.where(wanted)[:, 0]
    return of_positions(tf.gather(rows.values, places), places, rows.row_splits)


def spans(values: tf.Tensor, starts: tf.Tensor, limits: tf.Tensor) -> tf.RaggedTensor:
    """Each row is `values[start:limit]`."""
    places = tf.ragged.range(starts, limits)
    return places.with_values(tf.gather(values, places.values))


def join(first: tf.RaggedTensor, second: tf.RaggedTensor) -> tf.RaggedTensor:
    """Each row of `first`, followed by that row of `second`."""
    splits = first.row_splits, first.row_splits[-1] + second.row_splits[1:]
    stacked = cut(tf.concat([first.values, second.values], 0), tf.concat(splits, 0))
    by_turns = tf.transpose(tf.reshape(tf.range(stacked.nrows()), [2, -1]))
    values = tf.gather(stacked, tf.reshape(by_turns, [-1])).values
    return cut(values, first.row_splits + second.row_splits)


def on_all_cores(
    function: Callable[[tf.Tensor], tf.RaggedTensor], texts: tf.Tensor, dtype: tf.DType
) -> tf.RaggedTensor:
    """`function(texts)`, on pieces of the batch side by side: a string op uses only one core."""
    ends = tf.cumsum(tf.cast(tf.strings.length(texts), tf.int64))
    _, _, sizes = tf.unique_with_counts(ends // _PIECE_BYTES)
    bounds, count = tf.pad(tf.cumsum(sizes), [[1, 0]]), tf.size(sizes)

    def one_piece(index: tf.Tensor, values: tf.TensorArray, lengths: tf.TensorArray) -> tuple:
        rows = function(texts[bounds[index] : bounds[index + 1]])
        return index + 1, values.write(index, rows.values), lengths.write(index, rows.row_lengths())

    def results(kind: tf.DType) -> tf.TensorArray:
        room = tf.TensorArray(kind, count + 1, infer_shape=False, element_shape=[None])
        return room.write(count, tf.zeros([0], kind))  # an empty batch has no piece to join

    _, values, lengths = tf.while_loop(
        lambda index, *_: index < count, one_piece, (0, results(dtype), results(tf.int64))
    )
    return of_lengths(values.concat(), lengths.concat())
