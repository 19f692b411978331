"""A typed value from JSON, Excel, Parquet or TFDS as the text that its author sees."""

import datetime
import math
import re
from typing import Any

from textmill.corpus.reading import Reading

LIST_STARTS = ("[", "(", "{")
_ITEM = r"""'[^']*'|"[^"]*"|-?\d[\d.]*"""
# As JSON, Python and NumPy write a list into a cell. `[urgent]` is a label.
_WRITTEN_LIST = re.compile(rf"[\[({{] ?(?:(?>{_ITEM}),?\s*)*[\])}}]")


class UnreadableCellError(Exception):
    """The message completes "the text or label ...". The reader adds the place."""

    advice = (
        "Choose another --text-column or --label-column, with a dotted path for what is nested, or "
        "save the data with one row for each record."
    )


class _SeveralLabelsError(UnreadableCellError):
    advice = "A classifier takes one label for each record, so keep one."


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


def as_label(value: Any, reading: Reading) -> str | None:
    """A label that is only shown, and not needed, is no reason to refuse a file."""
    if isinstance(value, str) and value.startswith(LIST_STARTS) and _WRITTEN_LIST.fullmatch(value):
        value = [item.strip("'\"") for item in re.findall(_ITEM, value)]
    try:
        if isinstance(value, list):
            if len(value) > 1:
                raise _SeveralLabelsError("holds a list of labels")
            value = value[0] if value else None
        return as_text(value)
    except UnreadableCellError:
        if reading.labels == "required":
            raise
        return None


def unreadable(error: UnreadableCellError) -> str:
    return f"the text or label {error}. {error.advice}"
