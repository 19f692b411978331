"""How a metric is written, in the terminal and in the report."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple


class Metric(NamedTuple):
    key: str
    title: str
    form: str
    meaning: str
    phrase: str = ""
    """Around the value, in a line of text."""
    trend: bool = False
    """Whether the report plots it across versions."""
    by_slice: bool = False
    """Whether the report's slices show it, beside the task's first metric."""

    def of(self, metrics: Mapping[str, Any], prefix: str = "") -> str:
        value = metrics.get(prefix + self.key)
        return "–" if value is None else self.form.format(value)

    def margin(self, metrics: Mapping[str, Any]) -> str:
        value = metrics.get(f"{self.key}_margin")
        return f"± {self.form.format(value)}" if value else ""


def describe_metrics(shown: Iterable[Metric], metrics: Mapping[str, Any]) -> str:
    return ", ".join(one.phrase.format(one.of(metrics)) for one in shown if one.key in metrics)
