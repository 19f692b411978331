"""Decode a text file, and hand it to the reader that its name or its first lines call for."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from textmill.text.readers import delimited, json_rows, plain
from textmill.text.readers.columns import is_column_name
from textmill.text.readers.decoding import read_blocks, take
from textmill.text.readers.reading import EMPTY_FILE, Reading, Row

HEAD_CHARACTERS = 200_000
_COLUMN_NAME = re.compile(r"([\w#][\w.:#/()-]*( [\w.:#/()-]+){0,3})?")
_JSON_OBJECTS = re.compile(r'\s*(\[\s*)?\{\s*"')


class Shape(NamedTuple):
    format: str
    table: delimited.Table | None = None


def read(reading: Reading) -> Iterator[Row]:
    source = reading.source
    head, blocks = open_text(reading)
    if not head:
        if source.named:
            raise reading.error("the file is empty. Leave it out, or name its folder.")
        return iter([("", None, EMPTY_FILE)])
    whole = replace(reading, source=replace(source, span=None))
    if source.span:
        head, _ = open_text(whole)
    shape = find_shape(head, whole)
    reading.layout.format = shape.format
    if shape.format == "text":
        return plain.read(reading, blocks)
    if shape.format == "json":
        return json_rows.read(reading, blocks, head)
    return delimited.read(reading, blocks, shape.table)


def open_text(reading: Reading) -> tuple[str, Iterator[str]]:
    """The start of the text, and all of it."""
    blocks = read_blocks(reading)
    first = take(blocks, HEAD_CHARACTERS)
    return "".join(first)[:HEAD_CHARACTERS], chain(first, blocks)


def find_shape(head: str, reading: Reading) -> Shape:
    promised = reading.source.format
    if promised == "json":
        return Shape("json")
    if promised in ("csv", "tsv"):
        return Shape(promised, delimited.find_table(head, reading))
    if _JSON_OBJECTS.match(head) and len(json_rows.head_values(head, reading)) > 1:
        return Shape("json")
    if _may_start_with_header(head, reading):
        table = delimited.find_table(head, reading)
        if table and _is_no_prose(table, head, reading):
            return Shape("tsv" if table.delimiter == "\t" else "csv", table)
    return Shape("text")


def _may_start_with_header(head: str, reading: Reading) -> bool:
    """A cheap test, which spares thousands of small files the search for a table."""
    data = reading.settings.data
    cells = re.split(r'[,\t;|\n"]', "\n".join(head[:2000].lstrip().split("\n")[:5]))
    return bool(data.text_column) or any(is_column_name(cell, data) for cell in cells)


def _is_no_prose(table: delimited.Table, head: str, reading: Reading) -> bool:
    """Whether a file that is named as plain text has a header and rows that fit it."""
    line, names = table.header
    data = reading.settings.data
    if len(names) < 2 or table.agreement <= 0.5:
        return False
    if not line:
        return table.delimiter == "\t" or table.agreement == 1
    written = head.split("\n", line)[line - 1]
    if table.delimiter != "\t" and f"{table.delimiter} " in written:
        return False  # "Like, comment, share"
    known = sum(is_column_name(name, data) for name in names)
    enough = known > 1 or (known and (data.text_column or table.widths.total() > 2))
    return bool(enough) and all(_COLUMN_NAME.fullmatch(name.strip()) for name in names)
