"""CSV and TSV."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from textmill.schemas.errors import InputError
from textmill.text.readers.columns import is_column_name
from textmill.text.readers.decoding import split_lines
from textmill.text.readers.grid import (
    HEAD_ROWS,
    Cells,
    Header,
    count_filled,
    find_header,
    read_grid,
)
from textmill.text.readers.quoting import csv_rows, tsv_rows
from textmill.text.readers.reading import Reading, Row

_DELIMITERS = ",\t;|"
_NO_DELIMITER = "\uffff"  # a noncharacter: in a table of one column, commas are text
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)


class Table(NamedTuple):
    delimiter: str
    header: Header
    widths: Counter[int]
    """The first rows below the header, by their number of cells."""

    @property
    def agreement(self) -> float:
        """The share of those rows that have as many cells as the header."""
        return self.widths[len(self.header.names)] / max(self.widths.total(), 1)


def find_table(head: str, reading: Reading) -> Table | None:
    """The delimiter and header that best explain the start of a file."""
    data = reading.settings.data
    delimiters = "\t" + _DELIMITERS if reading.source.format == "tsv" else _DELIMITERS
    if hint := _EXCEL_HINT.match(head):
        delimiters = hint[1]
    lines = head.removesuffix("\n").split("\n")
    tables = [
        table
        for delimiter in dict.fromkeys(delimiters)
        if (table := _try_delimiter(lines, delimiter, reading))
    ]

    def merit(table: Table) -> tuple[bool, bool, bool, float]:
        names = table.header.names
        named = any(is_column_name(name, data) for name in names)
        return named and len(names) > 1, named, len(names) > 1, table.agreement

    best = max(tables, key=merit, default=None)
    if best and len(best.header.names) == 1:
        return best._replace(delimiter="\t" if reading.source.format == "tsv" else _NO_DELIMITER)
    return best


def read(reading: Reading, blocks: Iterator[str], table: Table | None) -> Iterator[Row]:
    if table is None:
        return _refuse_unless_blank(reading, blocks)
    if reading.source.span and reading.source.span[0]:
        table = table._replace(header=table.header._replace(line=0))
    rows = _rows(split_lines(blocks, reading), table.delimiter, reading)
    return read_grid(_checked(rows, table, reading), table.header, reading)


def _rows(lines: Iterable[str], delimiter: str, reading: Reading) -> Iterator[Cells]:
    if delimiter == "\t" and reading.source.format != "csv":
        return tsv_rows(lines)
    return csv_rows(lines, delimiter, reading)


def _try_delimiter(lines: list[str], delimiter: str, reading: Reading) -> Table | None:
    head: list[Cells] = []
    # The head may end inside quotes. Real damage is reported when the rows are read.
    with suppress(InputError):
        filled = (row for row in _rows(lines, delimiter, reading) if count_filled(row[1]))
        head.extend(islice(filled, HEAD_ROWS))
    header = find_header(head, reading.settings.data)
    if header is None:
        return None
    widths = Counter(len(cells) for line, cells in head if line > header.line)
    return Table(delimiter, header, widths)


def _checked(rows: Iterable[Cells], table: Table, reading: Reading) -> Iterator[Cells]:
    """Refuse a row whose cells may not be under their own names."""
    names = table.header.names
    width = len(names)
    named_width = max(i for i, name in enumerate(names, 1) if name.strip())
    # Some programs end every row but the header with a delimiter.
    padded_width = max(table.widths, key=table.widths.__getitem__, default=width)
    for row in rows:
        line, cells = row
        if not named_width <= len(cells) <= width and line > table.header.line:
            padded = len(cells) == padded_width > width and not count_filled(cells[width:])
            if count_filled(cells) and not padded:
                raise reading.error(_misfit(len(cells), width, table.delimiter), line)
        yield row


def _misfit(found: int, width: int, delimiter: str) -> str:
    if found < width:
        cause = "The file is cut off, or the row lacks a cell or is broken over two lines"
        advice = "Complete or remove it"
    else:
        cause = f"A cell probably holds a {delimiter!r}"
        advice = "Remove that" if delimiter == "\t" else "Put quotes around that cell"
    return f"the row has {found} cell{'s' * (found != 1)}, not {width}. {cause}. {advice}."


def _refuse_unless_blank(reading: Reading, blocks: Iterator[str]) -> Iterator[Row]:
    for line, cells in _rows(split_lines(blocks, reading), ",", reading):
        if count_filled(cells) and "".join(cells).strip(_DELIMITERS):
            raise reading.error("the header is too far down. Remove the rows above it.", line)
        yield "", None, None
