"""Fills the template. Everything but the charts is escaped on its way in."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import jinja2
from markupsafe import Markup

from textmill.report import charts
from textmill.report.wording import METRICS, name
from textmill.schemas.card import Slice
from textmill.schemas.events import STEPS
from textmill.schemas.features import LENGTH, LENGTH_BANDS
from textmill.schemas.report import Report
from textmill.text.display import visible

_MOST_ROWS = 25  # of any table that grows with the corpus
_MOST_CLASSES = 20  # in the confusion matrix
_TRENDS = ("bits_per_byte", "keystrokes_saved", "accuracy", "macro_f1")


def render(report: Report) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"name": name, "visible": visible, "number": "{:,.0f}".format}
    templates.filters["percent"] = "{:.1%}".format
    facts = report.facts
    scores = facts.decision.metrics if facts.decision else {}
    with charts.styled():
        drawn = {"curves": _curves(report), "trends": _trends(report, scores)}
        word_map = charts.word_map(facts.exhibits.word_map) if facts.exhibits.word_map else None
    return templates.get_template("report.html").render(
        **dict(report),
        **dict(facts),
        **drawn,
        word_map=word_map,
        metrics=METRICS[report.settings.task],
        all_metrics=METRICS,
        scores=scores,
        slices=_slices(facts.decision.slices if facts.decision else []),
        classes=_confused_classes(scores.get("confusion", {})),
        step_names=STEPS,
        most_rows=_MOST_ROWS,
    )


def _curves(report: Report) -> dict[str, Markup]:
    history = report.facts.training.history if report.facts.training else []
    return {m: charts.learning_curve(history, m) for m in ("loss", "accuracy") if history}


def _trends(report: Report, scores: Mapping[str, Any]) -> dict[str, Markup]:
    drawn = {}
    for metric in METRICS[report.settings.task]:
        key = metric.key
        versions = {c.version: c.metrics for c in report.versions if key in c.metrics}
        rejected = scores.get(key) if report.summary.status == "rejected" else None
        if key in _TRENDS and len(versions) + (rejected is not None) > 1:
            drawn[metric.title] = charts.trend(metric, versions, rejected)
    return drawn


def _slices(slices: list[Slice]) -> dict[str, list[Slice]]:
    """By feature: lengths in their order, the others largest first."""

    def place(one: Slice) -> float:
        return LENGTH_BANDS[one.value] if one.feature == LENGTH else -one.metrics["records"]

    grouped = defaultdict(list)
    for one in sorted(slices, key=place):
        grouped[one.feature].append(one)
    # Where each file is one record, a table of files says nothing.
    return {
        key: rows for key, rows in grouped.items() if any(r.metrics["records"] > 1 for r in rows)
    }


def _confused_classes(confusion: Mapping[str, Mapping[str, int]]) -> list[str]:
    """The classes to show: all, or those with the most mistakes."""
    mistakes: dict[str, int] = defaultdict(int)
    for label, row in confusion.items():
        for predicted, records in row.items():
            for involved in (label, predicted):
                mistakes[involved] += records * (label != predicted)
    return sorted(sorted(mistakes, key=lambda label: -mistakes[label])[:_MOST_CLASSES])
