"""What a confusion matrix says. `confusion[true][predicted]` counts records."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

_SHOWN_CLASSES = 20


def classification_metrics(confusion: Mapping[str, Mapping[str, int]]) -> dict[str, Any]:
    actual = {label: sum(row.values()) for label, row in confusion.items()}
    predicted: Counter[str] = sum(map(Counter, confusion.values()), Counter())
    right = {label: confusion.get(label, {}).get(label, 0) for label in {*actual, *predicted}}
    classes = {
        label: {
            "precision": right[label] / max(predicted[label], 1),
            "recall": right[label] / max(actual.get(label, 0), 1),
            "f1": 2 * right[label] / (predicted[label] + actual.get(label, 0)),
            "records": actual.get(label, 0),
        }
        for label in sorted(right)
    }
    commonest = max(actual.values())
    return {
        "accuracy": sum(right.values()) / predicted.total(),
        "macro_f1": sum(scores["f1"] for scores in classes.values()) / len(classes),
        "trivial_accuracy": commonest / predicted.total(),
        "trivial_macro_f1": 2 * commonest / (predicted.total() + commonest) / len(actual),
        "classes": classes,
        "confusion": confusion,
    }


def f1_influences(confusion: Mapping[str, Mapping[str, int]]) -> dict[tuple[str, str], float]:
    """How far one more record in each cell would move the macro F1."""
    classes, sizes = classification_metrics(confusion)["classes"], Counter[str]()
    cells = [(label, answer) for label, row in confusion.items() for answer in row]
    for label, answer in cells:
        for involved in (label, answer):
            sizes[involved] += confusion[label][answer]
    return {
        cell: sum(((cell[0] == cell[1]) - classes[c]["f1"]) / sizes[c] for c in cell) / len(classes)
        for cell in cells
    }


def most_confused(confusion: Mapping[str, Mapping[str, int]]) -> list[str]:
    """The classes to show: all, or those with the most mistakes."""
    mistakes: dict[str, int] = defaultdict(int)
    for label, row in confusion.items():
        for predicted, records in row.items():
            for involved in (label, predicted):
                mistakes[involved] += records * (label != predicted)
    return sorted(sorted(mistakes, key=lambda label: -mistakes[label])[:_SHOWN_CLASSES])
