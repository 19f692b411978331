"""What the report shows of the candidate at work. Every text leaves here masked."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from textmill.components.masking import as_written, redact
from textmill.schemas.report import MappedWord, Mistake, Sample
from textmill.text.marks import RESERVED

_MISTAKES = 10
_QUOTED_CHARACTERS = 400
_MAPPED_WORDS = 300


def _excerpt(text: str) -> str:
    return text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}…"


def quote_samples(
    temperatures: Sequence[float], prompts: Sequence[str], texts: Sequence[str]
) -> list[Sample]:
    """With masking off, or by chance, a model may spell a secret."""
    samples, masked = [], redact([as_written(text) for text in texts])
    for temperature, prompt, text in zip(temperatures, prompts, masked, strict=True):
        opening = as_written(prompt) if text.startswith(as_written(prompt)) else ""
        rest = _excerpt(text.removeprefix(opening))
        samples.append(Sample(temperature=temperature, prompt=opening, continuation=rest))
    return samples


def confident_mistakes(
    model: tf.Module, texts: Sequence[str], labels: Sequence[str]
) -> list[Mistake]:
    found = model.signatures["serving_default"](tf.constant(texts))
    predicted = [label.decode() for label in found["label"].numpy()]
    chances = found["probabilities"].numpy().max(axis=1)
    rows = [row for row in np.argsort(-chances) if predicted[row] != labels[row]][:_MISTAKES]
    return [
        Mistake(
            text=_excerpt(text),
            label=labels[row],
            predicted=predicted[row],
            probability=chances[row],
        )
        for row, text in zip(rows, redact([as_written(texts[row]) for row in rows]), strict=True)
    ]


def word_map(model: tf.Module) -> list[MappedWord]:
    """The commonest words, on the two principal components of their directions."""
    if "embedding" not in model.tables:
        return []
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
