"""The charts, as inline SVG. Their text stays text, so the browser's fonts show any script."""

import io
import math
import re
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
from matplotlib.ticker import MaxNLocator

from textmill.schemas.card import CurvePoint
from textmill.schemas.metrics import Metric
from textmill.schemas.report import MappedWord
from textmill.text.display import visible

# Stand-ins, which `_svg` turns into the variables of style.css, so that charts follow dark mode.
_VARIABLES = ("blue", "orange", "ink", "faint", "line", "dot")
_STAND_INS = {f"#00000{number}": name for number, name in enumerate(_VARIABLES, 1)}
_BLUE, _ORANGE, _INK, _FAINT, _LINE, _DOT = _STAND_INS
_FONT = 11  # points
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,  # a word may hold dollar signs
    "text.color": _INK,
    "font.size": _FONT,
    "figure.facecolor": "none",
    "axes.facecolor": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _LINE,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.labelcolor": _FAINT,
    "grid.color": _LINE,
    "xtick.color": _FAINT,
    "ytick.color": _FAINT,
    "legend.frameon": False,
}
_SIZE = (4.6, 2.8)  # inches: legible when a phone shrinks it
_MAP_INCHES, _MAP_FONT, _MAP_WORDS, _LONGEST_WORD = 4.6, 10, 80, 16
_MOST_MARKERS, _MOST_NAMED = 30, 5


@contextmanager
def styled() -> Iterator[None]:
    """Draw inside this. It sets aside the user's own matplotlibrc."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of glyphs that its fonts lack, which it never draws
        yield


def _axes() -> Axes:
    return Figure(_SIZE).add_subplot()


def _ems(text: str) -> float:
    """About how wide a browser draws it."""
    wide = sum(unicodedata.east_asian_width(c) in "WF" or c in "MWmw%@" for c in text)
    return 0.66 * len(text) + 0.44 * wide


def _label_values(axes: Axes, form: str, ceiling: float) -> None:
    """Ticks that `form` writes exactly, all between 0 and `ceiling`, with room for the longest."""
    decimals = len(form.format(0).partition(".")[2].rstrip("%")) + 2 * ("%" in form)
    low, high = axes.dataLim.intervaly
    room = max(0.06 * (high - low), 2 * 10.0**-decimals)
    low, high = low - room, high + room
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10], min_n_ticks=3).tick_values(low, high)
    shown = [tick for tick in ticks if max(low, -1e-9) <= tick <= min(high, ceiling + 1e-9)]
    labels = [form.format(abs(tick)) for tick in shown]
    axes.set_yticks(shown, labels)
    axes.set_ylim(low, high)
    # By hand, since automatic layout draws everything twice.
    left = (max(map(_ems, labels), default=0) + 1) * _FONT / 72 / _SIZE[0]
    axes.set_position((left, 0.19, 0.96 - left, 0.7))


def _svg(axes: Axes) -> Markup:
    assert isinstance(axes.figure, Figure)
    drawn = io.StringIO()
    no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    FigureCanvasSVG(axes.figure).print_svg(drawn, metadata=no_metadata)
    svg = drawn.getvalue()[drawn.getvalue().index("<svg") :]
    in_a_tag = r"#00000[1-6](?=[^<>]*>)"  # a word of the map may look like a colour
    return Markup(re.sub(in_a_tag, lambda found: f"var(--{_STAND_INS[found[0]]})", svg))


def learning_curve(history: Sequence[CurvePoint], quantity: str, training: bool) -> Markup | None:
    """`training` is whether to draw that split's line beside the validation split's."""
    axes = _axes()
    marker = "o" if len(history) <= _MOST_MARKERS else ""
    lines = [("Training", "", _BLUE, "--")] * training  # dashed, for a printer with no colour
    for label, prefix, colour, dashes in [*lines, ("Validation", "validation_", _ORANGE, "-")]:
        values = {point.epoch: getattr(point, prefix + quantity) for point in history}
        if known := {epoch: value for epoch, value in values.items() if value is not None}:
            style: dict[str, Any] = {"color": colour, "marker": marker, "markersize": 4}
            axes.plot([*known], [*known.values()], dashes, label=f"{label} records", **style)
    if not axes.lines:
        return None
    _label_values(axes, *(("{:.0%}", 1) if quantity == "accuracy" else ("{:.2f}", math.inf)))
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.set_xlabel("Passes over the training records")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0, columnspacing=1)
    return _svg(axes)


def trend(metric: Metric, versions: Mapping[int, Mapping], rejected: float | None) -> Markup:
    """`versions` holds each one's metrics."""
    axes, labels = _axes(), [str(number) for number in versions]
    values = [metrics[metric.key] for metrics in versions.values()]
    margins = [metrics.get(f"{metric.key}_margin", 0) for metrics in versions.values()]
    ceiling = math.inf if metric.is_cost or max(values, default=0) > 1 else 1
    lows = [max(value - margin, 0) for value, margin in zip(values, margins, strict=True)]
    highs = [min(value + margin, ceiling) for value, margin in zip(values, margins, strict=True)]
    axes.vlines(range(len(values)), lows, highs, color=_BLUE, linewidth=0.6)
    axes.plot(values, color=_BLUE, marker="o")
    if rejected is not None:
        axes.plot([len(versions)], [rejected], color=_ORANGE, marker="X", markersize=9)
        labels.append("rejected")
    named = range(len(labels) - 1, -1, -math.ceil(len(labels) / _MOST_NAMED))[::-1]  # the last too
    axes.set_xticks(named, [labels[place] for place in named])
    _label_values(axes, metric.form, ceiling)
    room = max(0.4, 0.08 * len(labels))
    axes.set_xlim(-room, len(labels) - 1 + room)
    axes.set_xlabel("Version")
    return _svg(axes)


def word_map(words: Sequence[MappedWord]) -> Markup:
    """Every word is a dot, and the commonest are named where there is room."""
    axes = Figure((_MAP_INCHES, _MAP_INCHES)).add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    axes.plot([w.x for w in words], [w.y for w in words], ".", color=_DOT, markersize=4)
    axes.margins(0.12, 0.05)
    axes.autoscale_view()
    side = _MAP_INCHES * 72 / _MAP_FONT  # in ems
    taken: list[tuple[float, float, float]] = []
    for word in words:
        label = visible(word.word[:_LONGEST_WORD] + "…" * (len(word.word) > _LONGEST_WORD))
        x, y = axes.transLimits.transform((word.x, word.y)) * side
        half = _ems(label) / 2
        x = min(max(x, half), side - half)  # or the chart's edge would cut a long word
        if all(abs(x - x2) > half + half2 + 0.3 or abs(y - y2) > 1.2 for x2, y2, half2 in taken):
            taken.append((x, y, half))
            place: dict[str, Any] = {"ha": "center", "va": "bottom", "transform": axes.transAxes}
            axes.text(x / side, y / side, label, size=_MAP_FONT, **place)
            if len(taken) == _MAP_WORDS:
                break
    return _svg(axes)
