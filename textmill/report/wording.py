"""How the report writes metrics, and text that came from the user."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from textmill.schemas.settings import Task
from textmill.text.display import visible
from textmill.text.redaction import redact_name

# Browsers drop or obey these, and the last range cannot be written as UTF-8.


class Metric(NamedTuple):
    key: str
    title: str
    form: str
    meaning: str

    def of(self, metrics: Mapping[str, Any], prefix: str = "") -> str:
        value = metrics.get(prefix + self.key)
        return "–" if value is None else self.form.format(value)

    def margin(self, metrics: Mapping[str, Any]) -> str:
        value = metrics.get(f"{self.key}_margin")
        return f"± {self.form.format(value)}" if value else ""


# The first of each task is the one that the gate judges.
METRICS: dict[Task, list[Metric]] = {
    "next-word": [
        Metric("bits_per_byte", "Bits per byte", "{:.3f}", "Lower is better"),
        Metric("keystrokes_saved", "Keystrokes saved", "{:.1%}", "With three suggestions"),
        Metric("copying", "Copying", "{:.1%}", "Of generated words"),
        Metric("top3", "Top-3", "{:.1%}", "Of next tokens"),
        Metric("top1", "Top-1", "{:.1%}", "Of next tokens"),
        Metric("perplexity", "Perplexity", "{:,.1f}", "Depends on the vocabulary"),
    ],
    "classify": [
        Metric("accuracy", "Accuracy", "{:.1%}", "Of test records"),
        Metric("macro_f1", "Macro F1", "{:.3f}", "Each class counts the same"),
        Metric("confidence", "Confidence", "{:.1%}", "Should be near the accuracy"),
        Metric("auc", "AUC", "{:.3f}", "Chance is 0.5"),
    ],
}


def name(text: str) -> str:
    """For what the tokenizer never saw: file names, labels, and messages that quote them."""
    return visible(redact_name(text))
