"""JSON Lines and JSON arrays, of objects or of strings."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from textmill.corpus.readers.cells import (
    UnreadableCellError,
    as_any_text,
    as_text,
    label_in,
    unreadable,
)
from textmill.corpus.readers.columns import choose_columns, join_cells
from textmill.corpus.readers.decoding import well_formed
from textmill.corpus.readers.json_layouts import (
    MISSING,
    look_up,
    one_for_each_item,
    paths_in,
    unwrapped,
)
from textmill.corpus.readers.json_values import json_values
from textmill.corpus.readers.text_files import TextReader
from textmill.corpus.reading import Reading, Row
from textmill.schemas.errors import InputError

HEAD_VALUES = 100
_OBJECTS = re.compile(r'\s*(\[\s*)?\{\s*"')


class JsonReader(TextReader):
    name = "json"
    extensions = (".json", ".jsonl", ".ndjson")

    def recognises(self, head: str, reading: Reading) -> bool:
        return bool(_OBJECTS.match(head)) and len(head_values(head, reading)) > 1

    def has_a_record_a_line(self, head: str, reading: Reading) -> bool:
        lines = [line for line, _ in head_values(head, reading)]
        return head.startswith("{") and len(lines) > 1 and lines == list(range(1, len(lines) + 1))

    def read_text(self, reading: Reading, blocks: Iterator[str], head: str) -> Iterator[Row]:
        return _rows(reading, blocks, head)


def _rows(reading: Reading, blocks: Iterator[str], file_head: str) -> Iterator[Row]:
    data = reading.settings.data
    values = unwrapped(json_values(blocks, reading), data)
    head = list(islice(values, HEAD_VALUES))
    # Every part of a file must choose the same keys.
    first = head_values(file_head, reading) if reading.source.span else head
    keys = paths_in((value for _, value in first), data)
    texts, labels = choose_columns(keys, reading) if keys else ([], [])
    text_keys, label_keys = [keys[text] for text in texts], [keys[label] for label in labels]
    nested = [key for key in text_keys if "." in key]
    for line, value in chain(head, values):
        if reading.origin:
            reading.origin.line, reading.origin.cells = line, _other_cells(value, text_keys)
        try:
            if isinstance(value, dict) and keys:
                records = [value]
                for key in nested:
                    records = [one for record in records for one in one_for_each_item(record, key)]
                for record in records:
                    yield _row(record, text_keys, label_keys, reading)
            elif value is None or value == {} or (isinstance(value, str) and not keys):
                yield well_formed(value or ""), None, None
            else:
                raise reading.error(
                    "records must be all objects or all strings, and this one differs. Save "
                    'them like {"text": "...", "label": "..."}.',
                    line,
                )
        except UnreadableCellError as error:
            raise reading.error(unreadable(error), line) from None


def head_values(head: str, reading: Reading) -> list[tuple[int, Any]]:
    """The first values, as far as they are whole."""
    values: list[tuple[int, Any]] = []
    with suppress(InputError):
        values.extend(islice(json_values(iter([head]), reading), HEAD_VALUES))
    return values


def _other_cells(value: Any, text_keys: list[str]) -> dict[str, str]:
    cells = value.items() if isinstance(value, dict) else []
    return {well_formed(k): well_formed(as_any_text(v)) for k, v in cells if [k] != text_keys}


def _row(
    value: dict[str, Any], text_keys: list[str], label_keys: list[str], reading: Reading
) -> Row:
    cells = [as_text(cell) for key in text_keys if (cell := look_up(value, key)) is not MISSING]
    if not cells:
        return "", None, f"no {text_keys[0]!r} key" if value else None
    text = join_cells([well_formed(cell) for cell in cells])
    labels = {key: None if (cell := look_up(value, key)) is MISSING else cell for key in label_keys}
    label = label_in(labels, reading)
    return text, label and well_formed(label), None
