"""JSON Lines and JSON arrays, of objects or of strings."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from textmill.corpus.readers.cells import UnreadableCellError, as_label, as_text, unreadable
from textmill.corpus.readers.columns import choose_columns, fold, is_column_name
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
    values = _unwrapped(json_values(blocks, reading), reading)
    head = list(islice(values, HEAD_VALUES))
    # Every part of a file must choose the same keys.
    keys = _keys(head_values(file_head, reading) if reading.source.span else head)
    text_key = label_key = None
    if keys:
        text, label = choose_columns(keys, reading)
        text_key, label_key = keys[text], None if label is None else keys[label]
    for line, value in chain(head, values):
        try:
            if isinstance(value, dict) and text_key is not None:
                yield _row(value, text_key, label_key, reading)
            elif value is None or value == {} or (isinstance(value, str) and not keys):
                yield _whole(value or ""), None, None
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


def _keys(values: Iterable[tuple[int, Any]]) -> list[str]:
    keys: dict[str, None] = {}
    folded: set[str] = set()
    for _, value in values:
        if isinstance(value, dict):
            new = [key for key in value if key not in keys and fold(key) not in folded]
            keys |= dict.fromkeys(new)
            folded.update(map(fold, new))
    return list(keys)


def _unwrapped(values: Iterator[tuple[int, Any]], reading: Reading) -> Iterator[tuple[int, Any]]:
    """The records of a file that is one object around one list, such as {"data": [...]}."""
    head = list(islice(values, 2))
    if len(head) == 1 and isinstance(head[0][1], dict):
        line, whole = head[0]
        lists = [value for value in whole.values() if isinstance(value, list) and value]
        is_record = any(
            isinstance(value, str)
            and fold(key) != "id"
            and is_column_name(key, reading.settings.data)
            for key, value in whole.items()
        )
        if len(lists) == 1 and (isinstance(lists[0][0], dict) or len(whole) == 1) and not is_record:
            head = [(line, item) for item in lists[0]]
    return chain(head, values)


def _row(value: dict[str, Any], text_key: str, label_key: str | None, reading: Reading) -> Row:
    found = _key_in_any_case(value, text_key)
    if found is None:
        return "", None, f"no {text_key!r} key" if value else None
    text = _whole(as_text(value[found]))
    if label_key is None or (found := _key_in_any_case(value, label_key)) is None:
        return text, None, None
    return text, _whole(as_label(value[found], reading) or ""), None


def _key_in_any_case(value: dict[str, Any], wanted: str) -> str | None:
    if wanted in value:
        return wanted
    return next((key for key in value if fold(key) == fold(wanted)), None)


def _whole(text: str) -> str:
    """JSON can spell half an emoji, as in a cut-off tweet, which UTF-8 cannot store."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
