"""A typed value from JSON, Excel, Parquet or TFDS as the text that its author sees."""

import csv
import datetime
import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from textmill.corpus.labels import SEPARATOR, as_set
from textmill.corpus.reading import Reading

LIST_STARTS = ("[", "(", "{")
_ITEM = r"""'[^']*'|"[^"]*"|-?\d[\d.]*"""
# As JSON, Python and NumPy write a list into a cell. `[urgent]` is a label.
_WRITTEN_LIST = re.compile(rf"[\[({{] ?(?:(?>{_ITEM}),?\s*)*[\])}}]")
_FLAGS = dict.fromkeys(["1", "1.0", "true", "yes", "y", "x"], True)
_FLAGS |= dict.fromkeys(["0", "0.0", "false", "no", "n", ""], False)


class UnreadableCellError(Exception):
    """The message completes "the text or label ...". The reader adds the place."""

    advice = (
        "Choose another --text-column or --label-column, with a dotted path for what is nested, or "
        "save the data with one row for each record."
    )


class _SeveralLabelsError(UnreadableCellError):
    advice = "A classifier takes one label for each record: use --task multilabel, or keep one."


class _NoFlagError(UnreadableCellError):
    advice = "Name the column of labels, or each column of 0 and 1, with --label-column."


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        # Excel has only floats, and pandas turns integers into floats when one is missing.
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            raise UnreadableCellError("holds bytes that are not UTF-8") from None
    if isinstance(value, list | tuple | dict):
        raise UnreadableCellError("holds a list or an object, not one value")
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)


def _as_list(cell: str) -> list | str:
    """The cell itself, if no list is written in it."""
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(cell), list):
            return found
    if _WRITTEN_LIST.fullmatch(cell):
        return [item.strip("'\"") for item in re.findall(_ITEM, cell)]
    return cell


def as_label(value: Any, reading: Reading) -> str | None:
    """A label that is only shown, and not needed, is no reason to refuse a file."""
    if isinstance(value, str) and value.startswith(LIST_STARTS):
        value = _as_list(value)
    try:
        if reading.settings.task_spec.several_labels:
            return _label_set(value, reading.settings.data.label_separator)
        if isinstance(value, list):
            if len(value) > 1:
                raise _SeveralLabelsError("holds a list of labels")
            value = value[0] if value else None
        return as_text(value)
    except UnreadableCellError:
        if reading.labels == "required":
            raise
        return None


def _label_set(value: Any, separator: str | None) -> str:
    """An empty list says that no label applies, and an empty cell that nobody has looked."""
    if isinstance(value, list):
        return as_set(map(as_text, value))
    text = as_text(value).strip()
    if text[:1] + text[-1:] in ("[]", "{}"):  # as PostgreSQL writes an array, or a person
        return as_set(next(csv.reader([text[1:-1].replace("\n", " ")], skipinitialspace=True)))
    return text and as_set(text.split(separator) if separator else SEPARATOR.split(text))


def label_in(cells: Mapping[str, Any], reading: Reading) -> str | None:
    """From a row's label columns, by name: one with the label, or one of 0 and 1 for each."""
    if len(cells) <= 1:
        return next((as_label(cell, reading) for cell in cells.values()), None)
    flags = {name: as_any_text(cell).strip().lower() for name, cell in cells.items()}
    for name, flag in flags.items():
        if flag not in _FLAGS:
            raise _NoFlagError(f"is {flag[:40]!r} in the column {name!r}, and not 0 or 1")
    return as_set(name for name in flags if _FLAGS[flags[name]]) if any(flags.values()) else ""


def as_any_text(value: Any) -> str:
    """For a cell that is only passed on."""
    try:
        return as_text(value)
    except UnreadableCellError:
        return json.dumps(value, ensure_ascii=False, default=str)


def unreadable(error: UnreadableCellError) -> str:
    return f"the text or label {error}. {error.advice}"
