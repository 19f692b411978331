"""Fills the template. Everything but the charts is escaped on its way in."""

import re
from collections import defaultdict
from collections.abc import Callable

import jinja2
from markupsafe import Markup, escape

from textmill.report import charts
from textmill.report.opening import opening, place_of
from textmill.schemas.card import Slice
from textmill.schemas.events import STEPS
from textmill.schemas.features import LENGTH, LENGTH_BANDS
from textmill.schemas.job import DEFAULT_WORKSPACE
from textmill.schemas.metrics import Metric
from textmill.schemas.report import Report
from textmill.text.display import visible
from textmill.text.redaction import redact_name

_MOST_ROWS = 25  # of any table that grows with the corpus
_COMMAND = re.compile(r"`((?:textmill |--)[^`]*)`")


def render(report: Report) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"name": _name, "visible": visible, "number": "{:,.0f}".format}
    templates.filters |= {"percent": "{:.1%}".format, "prose": _prose, "place": place_of}
    task, data = report.settings.task_spec, report.data
    scores, words = report.scores, data.sample_outputs.word_map
    with charts.styled():
        drawn = {"curves": _curves(report), "trends": _trends(report)}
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
        opening=opening(report),
        tested=report.tested,
        measured_on=report.measured_on,
        is_new=_first_mentions(),
        default_workspace=DEFAULT_WORKSPACE,
        slices=_slices(data.decision.slices if data.decision else []),
        step_names=STEPS,
        most_rows=_MOST_ROWS,
    )


def _name(text: str) -> str:
    """For a file's name. A label is shown as written, and a message has masked its own names."""
    return visible(redact_name(text))


def _prose(text: str) -> Markup:
    return Markup(_COMMAND.sub(r"<code>\1</code>", str(escape(visible(text)))))


def _first_mentions() -> Callable[[Metric], bool]:
    """Which section first names a metric depends on how far the run got."""
    seen = set()

    def is_new(metric: Metric) -> bool:
        new = metric.key not in seen
        seen.add(metric.key)
        return new

    return is_new


def _curves(report: Report) -> dict[str, Markup]:
    if not (training := report.data.training):
        return {}
    # Among a few sampled words the right one wins far more often than among all.
    sampled = 0 < training.schedule.softmax_samples < training.vocabulary_size
    drawn = {
        "loss": charts.learning_curve(training.history, "loss", training=True),
        "accuracy": charts.learning_curve(training.history, "accuracy", training=not sampled),
    }
    return {quantity: svg for quantity, svg in drawn.items() if svg}


def _trends(report: Report) -> dict[Metric, Markup]:
    drawn = {}
    for metric in report.settings.task_spec.metrics:
        key = metric.key
        versions = {c.version: c.metrics for c in report.versions if key in c.metrics}
        rejected = report.scores.get(key) if report.summary.status == "rejected" else None
        if metric.trend and len(versions) + (rejected is not None) > 1:
            drawn[metric] = charts.trend(metric, versions, rejected)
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
