"""The charts, as inline SVG. Their text stays text, so the browser's fonts show any script."""

import io
import unicodedata
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from textmill.schemas.card import CurvePoint
from textmill.schemas.metrics import Metric
from textmill.schemas.report import MappedWord
from textmill.text.display import visible

_BLUE, _ORANGE, _GREY = "#2563c9", "#c2570c", "#667085"
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,  # a word may hold dollar signs
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#c9ced8",
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.labelcolor": _GREY,
    "axes.formatter.useoffset": False,
    "grid.color": "#e9ecf1",
    "xtick.color": _GREY,
    "ytick.color": _GREY,
    "legend.frameon": False,
}
_SIZE = (4.6, 2.8)  # inches: legible when a phone shrinks it
_MAP_INCHES, _MAP_FONT, _MAP_WORDS, _LONGEST_WORD = 4.6, 9, 80, 16
_MOST_MARKERS = 30


@contextmanager
def styled() -> Iterator[None]:
    """Draw inside this. It sets aside the user's own matplotlibrc."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of glyphs that its fonts lack, which it never draws
        yield


def _axes() -> Axes:
    # Fixed margins, since automatic layout draws everything twice.
    axes = Figure(_SIZE).add_axes((0.14, 0.17, 0.83, 0.8))
    axes.locator_params(nbins=5)
    return axes


def _svg(axes: Axes) -> Markup:
    assert isinstance(axes.figure, Figure)
    drawn = io.StringIO()
    no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    FigureCanvasSVG(axes.figure).print_svg(drawn, metadata=no_metadata)
    return Markup(drawn.getvalue()[drawn.getvalue().index("<svg") :])


def learning_curve(history: Sequence[CurvePoint], quantity: str) -> Markup:
    axes = _axes()
    marker = "o" if len(history) <= _MOST_MARKERS else ""
    for label, prefix, colour in [("Training", "", _BLUE), ("Validation", "validation_", _ORANGE)]:
        values = {point.epoch: getattr(point, prefix + quantity) for point in history}
        if known := {epoch: value for epoch, value in values.items() if value is not None}:
            axes.plot(
                [*known], [*known.values()], color=colour, marker=marker, markersize=4, label=label
            )
    if quantity == "accuracy":
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.set_xlabel("Epoch")
    axes.legend(loc="best")
    return _svg(axes)


def trend(metric: Metric, versions: Mapping[int, Mapping], rejected: float | None) -> Markup:
    """`versions` holds each one's metrics."""
    axes, labels = _axes(), [str(number) for number in versions]
    values = [metrics[metric.key] for metrics in versions.values()]
    margins = [metrics.get(f"{metric.key}_margin", 0) for metrics in versions.values()]
    axes.errorbar(range(len(versions)), values, margins, color=_BLUE, marker="o", elinewidth=0.6)
    if rejected is not None:
        axes.plot([len(versions)], [rejected], color=_ORANGE, marker="X", markersize=9)
        labels.append("rejected")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.xaxis.set_major_formatter(lambda x, _: labels[int(x)] if 0 <= x < len(labels) else "")
    axes.yaxis.set_major_formatter(lambda y, _: metric.form.format(y))
    axes.set_xlim(-0.4, len(labels) - 0.6)
    axes.set_xlabel("Version")
    return _svg(axes)


def word_map(words: Sequence[MappedWord]) -> Markup:
    """Every word is a dot, and the commonest are named where there is room."""
    axes = Figure((_MAP_INCHES, _MAP_INCHES)).add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    axes.plot([w.x for w in words], [w.y for w in words], ".", color="#a9c2ee", markersize=4)
    axes.margins(0.12, 0.05)
    axes.autoscale_view()
    taken: list[tuple[float, float, float]] = []
    for word in words:
        label = visible(word.word[:_LONGEST_WORD] + "…" * (len(word.word) > _LONGEST_WORD))
        x, y = axes.transLimits.transform((word.x, word.y)) * _MAP_INCHES * 72 / _MAP_FONT  # ems
        half = sum(0.55 if unicodedata.east_asian_width(c) in "WF" else 0.33 for c in label)
        if all(abs(x - x2) > half + half2 + 0.3 or abs(y - y2) > 1.2 for x2, y2, half2 in taken):
            taken.append((x, y, half))
            axes.text(word.x, word.y, label, size=_MAP_FONT, ha="center", va="bottom")
            if len(taken) == _MAP_WORDS:
                break
    return _svg(axes)
