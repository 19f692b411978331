"""What a confusion matrix says. `confusion[true][predicted]` counts records."""

from collections import defaultdict
from collections.abc import Mapping

_SHOWN_CLASSES = 20


def most_confused(confusion: Mapping[str, Mapping[str, int]]) -> list[str]:
    """The classes to show: all, or those with the most mistakes."""
    mistakes: dict[str, int] = defaultdict(int)
    for label, row in confusion.items():
        for predicted, records in row.items():
            for involved in (label, predicted):
                mistakes[involved] += records * (label != predicted)
    return sorted(sorted(mistakes, key=lambda label: -mistakes[label])[:_SHOWN_CLASSES])
