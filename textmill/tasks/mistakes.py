"""The candidate's mistakes, for the report. Every text leaves here masked."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from textmill.corpus.labels import labels_in, written
from textmill.text.masking import excerpt
from textmill.text.morphemes import join_morphemes
from textmill.text.redaction import hide

_MISTAKES, _PAIRS, _EXAMPLES = 10, 8, 2
_FEWEST_CLASSES = 3  # for pairs: with two, every mistake is of the one pair


class Mistake(BaseModel):
    text: str
    label: str
    predicted: str
    probability: float

    @classmethod
    def of(cls, text: str, label: str, answer: str, probability: float) -> "Mistake":
        shown = excerpt(hide(join_morphemes(text)))
        return cls(
            text=shown, label=written(label), predicted=written(answer), probability=probability
        )


class Pair(BaseModel):
    """Two classes, of which either was taken for the other."""

    classes: tuple[str, str]
    records: int
    examples: list[Mistake]


def _wrong(labels: Sequence[str], answers: Sequence[str], confidences: np.ndarray) -> list[int]:
    return [row for row in np.argsort(-confidences) if answers[row] != labels[row]]


def confident_mistakes(
    texts: Sequence[str], labels: Sequence[str], answers: Sequence[str], confidences: np.ndarray
) -> list[Mistake]:
    rows = _wrong(labels, answers, confidences)[:_MISTAKES]
    return [Mistake.of(texts[row], labels[row], answers[row], confidences[row]) for row in rows]


def confused_pairs(
    texts: Sequence[str], labels: Sequence[str], answers: Sequence[str], confidences: np.ndarray
) -> list[Pair]:
    if len({*labels, *answers}) < _FEWEST_CLASSES:
        return []
    pairs = defaultdict(list)
    for row in _wrong(labels, answers, confidences):
        true, given = set(labels_in(labels[row])), set(labels_in(answers[row]))
        if len(true - given) == len(given - true) == 1:
            pairs[min(true ^ given), max(true ^ given)].append(row)
    return [
        Pair(
            classes=classes,
            records=len(rows),
            examples=[
                Mistake.of(texts[r], labels[r], answers[r], confidences[r])
                for r in rows[:_EXAMPLES]
            ],
        )
        for classes, rows in sorted(pairs.items(), key=lambda pair: -len(pair[1]))[:_PAIRS]
    ]
