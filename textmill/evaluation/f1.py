"""Precision, recall and F1, where a record has one label or a set of them."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from textmill.corpus.labels import labels_in
from textmill.evaluation.comparison import Estimate, margin_of, share_margin

Cells = Mapping[tuple[str, str], int]
"""Records, by their label and the model's answer."""


def class_scores(cells: Cells) -> dict[str, dict[str, float]]:
    """Of each class that is some record's label or answer."""
    actual, predicted, right = Counter[str](), Counter[str](), Counter[str]()
    for cell, records in cells.items():
        labels, answers = (dict.fromkeys(labels_in(one), records) for one in cell)
        actual.update(labels)
        predicted.update(answers)
        right.update(dict.fromkeys(labels.keys() & answers.keys(), records))
    return {
        label: {
            "precision": right[label] / max(predicted[label], 1),
            "recall": right[label] / max(actual[label], 1),
            "f1": 2 * right[label] / (predicted[label] + actual[label]),
            "records": actual[label],
            "answers": predicted[label],
        }
        for label in sorted(actual | predicted)
    }


def _macro_f1(cells: Cells) -> tuple[float, dict[tuple[str, str], float]]:
    """And how far one more record in each cell would move it."""
    classes, influences = class_scores(cells), dict.fromkeys(cells, 0.0)
    count = max(len(classes), 1)
    for cell in cells:
        labels, answers = map(labels_in, cell)
        for label in labels + answers:
            own, is_right = classes[label], label in labels and label in answers
            influences[cell] += (is_right - own["f1"]) / (own["records"] + own["answers"]) / count
    return sum(own["f1"] for own in classes.values()) / count, influences


def estimate_macro_f1(labels: Sequence[str], answers: Sequence[str]) -> Estimate:
    cells = list(zip(labels, answers, strict=True))
    value, influences = _macro_f1(Counter(cells))
    return Estimate(value, np.array([influences[cell] for cell in cells]))


def f1_metrics(cells: Cells) -> dict:
    (value, influences), records = _macro_f1(cells), sum(cells.values())
    variance = sum(cells[cell] * influence**2 for cell, influence in influences.items())
    # With no mistake to go by, the delta method gives no margin.
    margin = max(margin_of(variance), share_margin(records, records))
    return {"macro_f1": value, "macro_f1_margin": margin, "classes": class_scores(cells)}
