"""Finds the delimiter and header of a CSV or TSV file, and tells such a file from prose."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from textmill.corpus.readers.columns import NAME_LIKE, column_names, fold, is_column_name
from textmill.corpus.readers.grid import HEAD_ROWS, Cells, Header, count_filled, find_header
from textmill.corpus.readers.quoting import csv_rows, tsv_rows
from textmill.corpus.reading import Reading
from textmill.schemas.errors import InputError

DELIMITERS = ",\t;|"
_NO_DELIMITER = "\uffff"  # a noncharacter: in a table of one column, commas are text
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_CELL_BORDER = re.compile(r'[,\t;|\n"]')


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
    delimiters = "\t" + DELIMITERS if reading.source.format == "tsv" else DELIMITERS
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


def split_rows(lines: Iterable[str], delimiter: str, reading: Reading) -> Iterator[Cells]:
    if delimiter == "\t" and reading.source.format != "csv":
        return tsv_rows(lines)
    return csv_rows(lines, delimiter, reading)


def _try_delimiter(lines: list[str], delimiter: str, reading: Reading) -> Table | None:
    head: list[Cells] = []
    # The head may end inside quotes. Real damage is reported when the rows are read.
    with suppress(InputError):
        filled = (row for row in split_rows(lines, delimiter, reading) if count_filled(row[1]))
        head.extend(islice(filled, HEAD_ROWS))
    header = find_header(head, reading.settings.data)
    if header is None:
        return None
    widths = Counter(len(cells) for line, cells in head if line > header.line)
    return Table(delimiter, header, widths)


def table_in_plain_text(head: str, reading: Reading) -> Table | None:
    table = find_table(head, reading) if _may_start_with_header(head, reading) else None
    return table if table and _is_no_prose(table, head, reading) else None


def _may_start_with_header(head: str, reading: Reading) -> bool:
    """A cheap test, which spares thousands of small files the search for a table."""
    data = reading.settings.data
    start = fold("\n".join(head[:2000].lstrip().split("\n")[:5]))
    cells = map(str.strip, _CELL_BORDER.split(start))
    return bool(data.text_column) or not column_names(data).isdisjoint(cells)


def _is_no_prose(table: Table, head: str, reading: Reading) -> bool:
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
    return bool(enough) and all(NAME_LIKE.fullmatch(name.strip()) for name in names)
