"""Rows of cells under a header, as CSV, TSV and Excel hold them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from textmill.corpus.readers.columns import choose_columns, is_column_name, text_candidates
from textmill.corpus.reading import ABOVE_HEADER, REPEATED_HEADER, Reading, Row
from textmill.schemas.settings import DataSettings

HEAD_ROWS = 50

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
    by_number = (data.text_column or "").isdecimal()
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


def read_grid(rows: Iterable[Cells], header: Header, reading: Reading) -> Iterator[Row]:
    """Rows that reach the header's last name, as text and label."""
    text, label = choose_columns(header.names, reading, header.line or None)
    for line, cells in rows:
        if line <= header.line:
            if line < header.line and count_filled(cells):
                yield " ".join(cells), None, ABOVE_HEADER
        elif len(cells) <= text:
            yield "", None, None
        elif header.names[-1] == cells[-1] and _repeats(cells, header.names):
            yield " ".join(cells), None, REPEATED_HEADER
        else:
            yield cells[text], None if label is None or label >= len(cells) else cells[label], None


def _repeats(cells: list[str], names: list[str]) -> bool:
    """Joined exports repeat their header, with its BOM. In a lone column it could be text."""
    same = cells[1:] == names[1:] and cells[0].lstrip("\ufeff").strip('"') == names[0]
    return same and count_filled(names) > 1
