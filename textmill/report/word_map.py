"""Places a model's commonest words on a plane."""

import numpy as np
import tensorflow as tf

from textmill.schemas.report import MappedWord
from textmill.text.marks import RESERVED
from textmill.text.masking import redact

_MAPPED_WORDS = 300


def word_map(model: tf.Module) -> list[MappedWord] | None:
    """The commonest words, on the two principal components of their directions."""
    if "embedding" not in model.tables:
        return None
    rows = slice(RESERVED, RESERVED + _MAPPED_WORDS)
    words = redact([word.decode() for word in model.spellings[rows].numpy()])
    vectors = model.tables["embedding"][rows].numpy()
    if min(vectors.shape) < 2:
        return []
    directions = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    directions -= directions.mean(axis=0)
    places = directions @ np.linalg.svd(directions, full_matrices=False)[2][:2].T
    return [
        MappedWord(word=word, x=x, y=y)
        for word, (x, y) in zip(words, places.tolist(), strict=True)
        if word.strip()
    ]
