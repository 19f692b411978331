"""Fills the template. Everything but the charts is escaped on its way in."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import jinja2
from markupsafe import Markup

from textmill.report import charts
from textmill.schemas.card import Slice
from textmill.schemas.events import STEPS
from textmill.schemas.features import LENGTH, LENGTH_BANDS
from textmill.schemas.report import Report
from textmill.text.display import visible
from textmill.text.redaction import redact_name

_MOST_ROWS = 25  # of any table that grows with the corpus


def render(report: Report) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"name": _name, "visible": visible, "number": "{:,.0f}".format}
    templates.filters["percent"] = "{:.1%}".format
    task, data = report.settings.task_spec, report.data
    scores, words = data.decision.metrics if data.decision else {}, data.sample_outputs.word_map
    with charts.styled():
        drawn = {"curves": _curves(report), "trends": _trends(report, scores)}
        word_map = charts.word_map(words) if words else None
    template = (
        templates.from_string(task.template.read_text(encoding="utf-8"))
        if task.template
        else templates.get_template("scores.html")
    )
    return template.render(
        **dict(report),
        **dict(data),
        **drawn,
        **task.template_values(scores),
        word_map=word_map,
        metrics=task.metrics,
        scores=scores,
        slices=_slices(data.decision.slices if data.decision else []),
        step_names=STEPS,
        most_rows=_MOST_ROWS,
    )


def _name(text: str) -> str:
    """For a file's name. A label is shown as written, and a message has masked its own names."""
    return visible(redact_name(text))


def _curves(report: Report) -> dict[str, Markup]:
    history = report.data.training.history if report.data.training else []
    return {m: charts.learning_curve(history, m) for m in ("loss", "accuracy") if history}


def _trends(report: Report, scores: Mapping[str, Any]) -> dict[str, Markup]:
    drawn = {}
    for metric in report.settings.task_spec.metrics:
        key = metric.key
        versions = {c.version: c.metrics for c in report.versions if key in c.metrics}
        rejected = scores.get(key) if report.summary.status == "rejected" else None
        if metric.trend and len(versions) + (rejected is not None) > 1:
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
