"""Sparse document-term matrices, with the values of Keras's `Tokenizer.texts_to_matrix`."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Literal

import numpy as np
import tensorflow as tf
from scipy import sparse

from textmill.schemas.settings import Settings
from textmill.text.marks import MASKED
from textmill.text.tokenization import shorten, tokenize
from textmill.text.vocabulary import spell

Mode = Literal["binary", "count", "freq", "tfidf"]


def document_terms(
    batches: Iterable[list[str]], mode: Mode, settings: Settings
) -> tuple[sparse.csr_array, list[str]]:
    """A row for each text and a column for each word, commonest first, and those words."""
    counts, words = _count(batches, settings)
    texts_with = np.bincount(counts.indices, minlength=len(words))
    order = np.argsort(-counts.sum(axis=0), kind="stable")
    order = order[texts_with[order] >= settings.text.min_count][: settings.text.vocabulary_size]
    matrix = counts[:, order].astype(np.float64)
    if mode == "binary":
        matrix.data[:] = 1
    elif mode == "freq":
        matrix.data /= np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
    elif mode == "tfidf":
        rarity = np.log(1 + matrix.shape[0] / (1 + texts_with[order]))
        matrix.data = (1 + np.log(matrix.data)) * rarity[matrix.indices]
    return matrix, [words[column] for column in order]


def _count(batches: Iterable[list[str]], settings: Settings) -> tuple[sparse.csr_array, list[str]]:
    columns: dict[str, int] = defaultdict(count().__next__)
    parts = [sparse.csr_array((0, 0), dtype=np.int32)]
    for batch in batches:
        tokens = shorten(tokenize(tf.constant(batch), settings), settings)
        tokens = tf.ragged.boolean_mask(tokens, tokens != MASKED)
        distinct, positions = tf.unique(tokens.values)
        found = np.array([columns[spell(token.decode())] for token in distinct.numpy()], np.int64)
        cells = tokens.value_rowids().numpy(), found[positions.numpy()]
        ones = np.ones(len(cells[0]), np.int32)
        parts.append(sparse.csr_array((ones, cells), shape=(len(batch), len(columns))))
    for part in parts:
        part.resize((part.shape[0], len(columns)))
    return sparse.vstack(parts, format="csr"), list(columns)
