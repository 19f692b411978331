"""Each operation against TensorFlow's own, or plain Python."""

import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from textmill.text import ragged

ROW = st.lists(st.integers(0, 9), max_size=4)


def tensor(rows):
    return tf.ragged.constant(rows, tf.int32, ragged_rank=1)


@given(st.lists(st.tuples(ROW, ROW), max_size=5))
def test_join(pairs):
    first, second = (tensor([pair[side] for pair in pairs]) for side in (0, 1))
    assert ragged.join(first, second).to_list() == [one + other for one, other in pairs]


@given(st.lists(ROW, max_size=5))
def test_keep(rows):
    kept = ragged.keep(tensor(rows), tensor(rows).values > 4)
    assert kept.to_list() == [[value for value in row if value > 4] for row in rows]


@given(st.lists(st.lists(ROW, max_size=3), max_size=4))
def test_merge(nested):
    whole = tf.ragged.constant(nested, tf.int32, ragged_rank=2)
    outer = whole.with_values(whole.values.row_lengths())
    assert ragged.merge(outer, whole.values).to_list() == whole.merge_dims(1, 2).to_list()


@tf.function(input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
def _words_in_pieces(texts):
    return ragged.on_all_cores(tf.strings.split, texts, tf.string)


@given(st.lists(st.integers(0, 3), max_size=8))
def test_pieces_keep_their_rows_and_order(sizes):
    texts = [(str(row) * 40_000 + " ").encode() * size for row, size in enumerate(sizes)]
    found = _words_in_pieces(tf.constant(texts, tf.string))
    assert found.to_list() == [text.split() for text in texts]
