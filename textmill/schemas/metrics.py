"""How a metric is written, in the terminal and in the report."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple


class Metric(NamedTuple):
    key: str
    title: str
    form: str
    meaning: str
    """A line for a reader who has never met it."""
    phrase: str = ""
    """Around the value, in a line of text."""
    trend: bool = False
    """Whether the report plots it across versions."""
    by_slice: bool = False
    """Whether the report's slices show it, beside the task's first metric."""
    is_cost: bool = False
    """Whether lower is better."""
    scale: float | None = None
    """What `gate.tolerance` is a share of. Without one, of the served model's own figure."""
    wide: bool = False
    """Whether the gate gives it the wide tolerance everywhere."""
    claim: str = ""
    """Completes "It", in plain words. The report opens with the task's first."""
    sample: str = "{records:,.0f} {tested}"
    """What it is measured on. The fields are keys of the metrics, and the kind of record."""

    @property
    def name(self) -> str:
        return self.title[0].lower() + self.title[1:]

    def of(self, metrics: Mapping[str, Any], prefix: str = "") -> str:
        value = metrics.get(prefix + self.key)
        return "–" if value is None else self.form.format(value)

    def margin(self, metrics: Mapping[str, Any]) -> str:
        value = metrics.get(f"{self.key}_margin")
        return f"± {self.form.format(value)}" if value else ""


def describe_metrics(shown: Iterable[Metric], metrics: Mapping[str, Any]) -> str:
    return ", ".join(
        one.phrase.format(f"{one.of(metrics)} {one.margin(metrics)}".strip())
        for one in shown
        if one.key in metrics
    )
