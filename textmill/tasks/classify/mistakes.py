"""The candidate's most confident mistakes, for the report. Every text leaves here masked."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from textmill.evaluation.predictor import Outputs
from textmill.text.masking import excerpt, redact
from textmill.text.morphemes import join_morphemes

_MISTAKES = 10


class Mistake(BaseModel):
    text: str
    label: str
    predicted: str
    probability: float


def confident_mistakes(
    found: Outputs, texts: Sequence[str], labels: Sequence[str]
) -> list[Mistake]:
    """`found` are graded outputs."""
    predicted, probabilities = [label.decode() for label in found["label"]], found["confidence"]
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
