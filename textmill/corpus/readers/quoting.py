"""From the lines of a CSV or TSV file to rows of cells."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator

from textmill.corpus.readers.grid import Cells
from textmill.corpus.reading import Reading
from textmill.schemas import limits

_PROPERLY_QUOTED = r'"(?:[^"]++|"")*+"'
_is_properly_quoted = re.compile(_PROPERLY_QUOTED).fullmatch


def tsv_rows(lines: Iterable[str]) -> Iterator[Cells]:
    """A line is a row, so that a stray quote cannot swallow the rows below it."""
    for number, line in enumerate(lines, 1):
        cells = line.split("\t")
        yield number, [_unquote(cell) for cell in cells] if '"' in line else cells


def csv_rows(lines: Iterable[str], delimiter: str, reading: Reading) -> Iterator[Cells]:
    """Standard quoting. A quote that cannot be standard quoting is part of the text."""
    csv.field_size_limit(limits.CELL_CHARACTERS)
    unread = iter(lines)
    again: deque[str] = deque()
    of_this_row: list[str] = []

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(unread, None)) is not None:
            of_this_row.append(line)
            yield line + "\n"

    # Without `strict`, the module drops stray quotes and accepts a file cut off inside quotes.
    reader = csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=True)
    number, read_twice_until = 1, 0
    while True:
        try:
            cells = next(reader, None)
        except csv.Error as error:
            # No line is read a third time, which keeps the time linear.
            tangled = number < read_twice_until and len(of_this_row) > 1
            if problem := _beyond_repair(str(error), of_this_row, tangled):
                raise reading.error(problem, number) from None
            read_twice_until = max(read_twice_until, number + len(of_this_row) - 1)
            cells = _split_with_stray_quotes(of_this_row[0], delimiter)
            again.extendleft(reversed(of_this_row[1:]))
            del of_this_row[1:]
        if cells is None:
            return
        yield number, cells
        number += len(of_this_row)
        of_this_row.clear()


def _beyond_repair(error: str, lines: list[str], tangled: bool) -> str | None:
    if "field limit" in error:
        return (
            f"a cell is longer than the limit of {limits.CELL_CHARACTERS:,} characters. Close its "
            "quote, or keep so long a text in a file of its own."
        )
    if "end of data" in error or tangled:
        return (
            "a quote opens in this row and never closes. The file is cut off, or the cell needs "
            'quotes around it and its own quotes doubled ("").'
        )
    if '\\"' in lines[-1]:
        return 'a quote is escaped as \\", which is not CSV. Save it with quotes doubled ("").'
    return None


def _split_with_stray_quotes(line: str, delimiter: str) -> list[str]:
    mark = re.escape(delimiter)
    cells = re.findall(rf" *+({_PROPERLY_QUOTED} *|[^{mark}]*){mark}", line + delimiter)
    return [_unquote(cell.rstrip(" ")) for cell in cells]


def _unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _is_properly_quoted(cell) else cell
