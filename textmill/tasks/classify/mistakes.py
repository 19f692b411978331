"""The candidate's most confident mistakes, for the report. Every text leaves here masked."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf
from pydantic import BaseModel

from textmill.text.masking import excerpt, redact
from textmill.text.morphemes import join_morphemes

_MISTAKES = 10


class Mistake(BaseModel):
    text: str
    label: str
    predicted: str
    probability: float


def confident_mistakes(
    model: tf.Module, texts: Sequence[str], labels: Sequence[str]
) -> list[Mistake]:
    found = model.signatures["serving_default"](tf.constant(texts))
    predicted = [label.decode() for label in found["label"].numpy()]
    probabilities = found["probabilities"].numpy().max(axis=1)
    rows = [row for row in np.argsort(-probabilities) if predicted[row] != labels[row]][:_MISTAKES]
    return [
        Mistake(
            text=excerpt(text),
            label=labels[row],
            predicted=predicted[row],
            probability=probabilities[row],
        )
        for row, text in zip(
            rows, redact([join_morphemes(texts[row]) for row in rows]), strict=True
        )
    ]
