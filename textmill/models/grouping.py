"""Runs a network over any batch in bounded memory, wasting little on padding."""

from collections.abc import Callable

import tensorflow as tf

_GROUP_TOKENS = 32_768


def in_pieces(
    function: Callable[[tf.Tensor, tf.Tensor], tf.Tensor],
    total: tf.Tensor,
    piece_size: Callable[[tf.Tensor], tf.Tensor | int],
    columns: int,
) -> tf.Tensor:
    """Call `function(start, stop)` on one piece after another, and stack the rows it returns."""

    def one_piece(start: tf.Tensor, results: tf.TensorArray) -> tuple[tf.Tensor, tf.TensorArray]:
        stop = tf.minimum(start + piece_size(start), total)
        return stop, results.write(results.size(), function(start, stop))

    results = tf.TensorArray(
        tf.float32, size=0, dynamic_size=True, infer_shape=False, element_shape=[None, columns]
    ).write(0, tf.zeros([0, columns]))
    _, results = tf.while_loop(
        lambda start, _: start < total, one_piece, (0, results), parallel_iterations=1
    )
    return results.concat()


def in_length_groups(
    function: Callable[[tf.RaggedTensor], tf.Tensor],
    rows: tf.RaggedTensor,
    columns: int,
    tokens: int = _GROUP_TOKENS,
) -> tf.Tensor:
    """`function(rows)`, computed on groups of rows of similar length: [rows, columns]."""
    lengths = tf.cast(rows.row_lengths(), tf.int32)
    order = tf.argsort(lengths, direction="DESCENDING")
    results = in_pieces(
        lambda start, stop: function(tf.gather(rows, order[start:stop])),
        tf.size(order),
        lambda start: 1 + tokens // (1 + lengths[order[start]]),
        columns,
    )
    return tf.gather(results, tf.math.invert_permutation(order))
