"""Rows of cells under a header, as CSV, TSV and Excel hold them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from textmill.corpus.labels import label_key
from textmill.corpus.readers.cells import LIST_STARTS, UnreadableCellError, label_in, unreadable
from textmill.corpus.readers.columns import (
    NAME_LIKE,
    choose_columns,
    is_column_name,
    join_cells,
    text_candidates,
)
from textmill.corpus.reading import ABOVE_HEADER, HEADER, REPEATED_HEADER, TOTALS, Reading, Row
from textmill.schemas.settings import DataSettings

HEAD_ROWS = 50
_TOTAL = ("Total", "TOTAL", "Totals", "Grand Total", "Grand total", "Sum")
_NUMBERS = re.compile(r"[\d\s.,%$€£-]+")
_LABELLED_ROWS = 5_000  # in so many rows, a class comes up twice

Cells = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


class Header(NamedTuple):
    line: int
    """0 if the table has no header."""
    names: list[str]


def count_filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def find_header(head: Sequence[Cells], data: DataSettings) -> Header | None:
    """The header among the first rows, below any title. None if they are all blank."""
    rows = [Header(line, cells) for line, cells in head if count_filled(cells)]
    if not rows:
        return None
    wide = [row for row in rows if count_filled(row.names) > 1]
    for row in wide:
        named = sum(is_column_name(cell, data) for cell in row.names)
        # Further down, a row of data may hold a word such as "comment" by chance.
        convincing = named > 1 or (named and _only_titles_above(row, rows))
        if convincing and text_candidates(row.names, data):
            return row
    by_number = data.text_column and all(map(str.isdecimal, data.text_columns))
    if by_number and not any(is_column_name(cell, data) for cell in rows[0].names):
        width = Counter(len(row.names) for row in rows).most_common(1)[0][0]
        return Header(0, [str(number + 1) for number in range(width)])
    for row in rows:
        if any(is_column_name(cell, data) for cell in row.names) and _only_titles_above(row, rows):
            return row
    mostly_wide = 2 * len(wide) > len(rows)
    return wide[0] if mostly_wide else rows[0]


def _only_titles_above(row: Header, rows: list[Header]) -> bool:
    above = [other for other in rows if other.line < row.line]
    if count_filled(row.names) > 1:
        return all(2 * count_filled(other.names) <= count_filled(row.names) for other in above)
    return len(above) <= 3


def read_grid(rows: Iterator[Cells], header: Header, reading: Reading) -> Iterator[Row]:
    """Rows that reach the header's last name, as text and label."""
    texts, labels = columns = choose_columns(header.names, reading, header.line or None)
    text, is_joined, label = texts[0], len(texts) > 1, labels[0] if labels else None
    several, origin = reading.settings.task_spec.several_labels and labels, reading.origin
    others = columns.others(header.names) if origin else {}
    if (
        not header.line
        and label is not None
        and not several
        and not (reading.source.span or [0])[0]
    ):
        head = list(islice(rows, _LABELLED_ROWS))
        header, rows = _header_by_its_label(head, label) or header, chain(head, rows)
        if header.line:
            yield " ".join(header.names), None, HEADER
    totals: list[Row] = []  # held back, as only the last row can be one
    for line, cells in rows:
        if totals and count_filled(cells):
            yield totals.pop()
        if origin:
            origin.line = line
            origin.cells = {name: cells[i] for i, name in others.items() if i < len(cells)}
        if line <= header.line:
            if line < header.line and count_filled(cells):
                yield " ".join(cells), None, ABOVE_HEADER
        elif len(cells) <= text:
            yield "", None, None
        elif header.names[-1] == cells[-1] and _repeats(cells, header.names):
            yield " ".join(cells), None, REPEATED_HEADER
        else:
            named = None if label is None or label >= len(cells) else cells[label]
            if several or (named and named.startswith(LIST_STARTS)):
                own = {header.names[i].strip(): "".join(cells[i : i + 1]) for i in labels}
                try:
                    named = label_in(own, reading)
                except UnreadableCellError as error:
                    raise reading.error(unreadable(error), line) from None
            cell = (
                join_cells([cells[i] for i in texts if i < len(cells)])
                if is_joined
                else cells[text]
            )
            if cells[0] in _TOTAL and _NUMBERS.fullmatch("".join(cells[1:])):
                totals.append((cell, named, None))
            else:
                yield cell, named, None
    if totals:
        yield totals[0][0], None, TOTALS


def _header_by_its_label(head: list[Cells], label: int) -> Header | None:
    """Columns that were given by number may have a header too, whose "label" no record shares."""
    rows = [Header(line, cells) for line, cells in head if count_filled(cells[label : label + 1])]
    if not rows or not all(NAME_LIKE.fullmatch(name.strip()) for name in rows[0].names):
        return None
    first = rows[0]
    others = Counter(label_key(row.names[label]) for row in rows if row.names != first.names)
    is_alone = label_key(first.names[label]) not in others and not first.names[label].isdecimal()
    return first if is_alone and others.total() > len(others) > 1 else None


def _repeats(cells: list[str], names: list[str]) -> bool:
    """Joined exports repeat their header, with its BOM. In a lone column it could be text."""
    same = cells[1:] == names[1:] and cells[0].lstrip("\ufeff").strip('"') == names[0]
    return same and count_filled(names) > 1
