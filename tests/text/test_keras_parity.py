"""Holds our Keras tokens, prefixes and matrices against the legacy Tokenizer itself."""

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st
from tf_keras.preprocessing.sequence import pad_sequences
from tf_keras.preprocessing.text import Tokenizer, text_to_word_sequence

from textmill.pipeline.config import load_settings
from textmill.text.document_terms import document_terms
from textmill.text.marks import BOUNDARY, PADDING, RESERVED
from textmill.text.ngrams import after_boundary, before_boundary, prefix_windows
from textmill.text.tokenization import tokenize

SETTINGS = load_settings("ballad", None, {})

# The readers turn CR into LF, and the first control characters are textmill's own marks.
_ANY_CHARACTER = st.characters(
    min_codepoint=5, exclude_characters="\r", exclude_categories=["Cs", "Cn"]
)
_TEXTS = st.text(st.sampled_from("abAB' ,.\t\n\\]^éÉΣ한\u00a0") | _ANY_CHARACTER, max_size=30)
_CORPORA = st.lists(st.text("abC한 ,'", max_size=20), min_size=1, max_size=6)


@given(st.lists(_TEXTS, min_size=1, max_size=5))
def test_tokens(texts):
    ours = tokenize(tf.constant(texts), SETTINGS).to_list()
    assert [[t.decode() for t in row] for row in ours] == [*map(text_to_word_sequence, texts)]


@given(_CORPORA, st.integers(1, 6))
def test_prefixes(texts, width):
    keras = Tokenizer()
    keras.fit_on_texts(texts)
    lines = [[RESERVED + i for i in line] for line in keras.texts_to_sequences(texts)]
    notebook = [line[: end + 1] for line in lines for end in range(1, len(line))]

    ids = tf.ragged.constant(lines, tf.int32, ragged_rank=1)
    inputs, targets = after_boundary(ids), before_boundary(ids).values.numpy()
    ours = np.column_stack([prefix_windows(inputs, width), targets])
    ours = ours[(inputs.values.numpy() != BOUNDARY) & (targets != BOUNDARY)]
    # Where the notebook has its last padding, we mark the start of the record.
    ours[ours == BOUNDARY] = PADDING
    assert ours.tolist() == pad_sequences(notebook, width + 1).tolist()


@pytest.mark.parametrize("mode", ["binary", "count", "freq", "tfidf"])
@given(texts=_CORPORA)
def test_matrices(mode, texts):
    keras = Tokenizer()
    keras.fit_on_texts(texts)
    matrix, words = document_terms(([text] for text in texts), mode, SETTINGS)
    assert words == list(keras.word_index)
    if words:
        np.testing.assert_allclose(matrix.toarray(), keras.texts_to_matrix(texts, mode)[:, 1:])
