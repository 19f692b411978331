"""CSV and TSV."""

from collections.abc import Iterable, Iterator

from textmill.corpus.readers.decoding import split_lines
from textmill.corpus.readers.grid import Cells, count_filled, read_grid
from textmill.corpus.readers.table import (
    DELIMITERS,
    Table,
    find_table,
    split_rows,
    table_in_plain_text,
)
from textmill.corpus.readers.text_files import TextReader
from textmill.corpus.reading import Reading, Row
from textmill.corpus.source import Source

_CODE_FENCE = ["```"]  # ends a table that was copied from a chat or a README


class _DelimitedReader(TextReader):
    def read_text(self, reading: Reading, blocks: Iterator[str], head: str) -> Iterator[Row]:
        table = find_table(head, reading.whole())
        if table is None:
            return _refuse_unless_blank(reading, blocks)
        if reading.source.span and reading.source.span[0]:
            table = table._replace(header=table.header._replace(line=0))
        rows = split_rows(split_lines(blocks, reading), table.delimiter, reading)
        return read_grid(_checked(rows, table, reading), table.header, reading)


class CsvReader(_DelimitedReader):
    name = "csv"
    extensions = (".csv",)

    def recognises(self, head: str, reading: Reading) -> bool:
        return table_in_plain_text(head, reading) is not None

    def split(self, reading: Reading, part_bytes: int) -> list[Source]:
        return [reading.source]  # a quoted cell may span lines


class TsvReader(_DelimitedReader):
    name = "tsv"
    extensions = (".tsv", ".tab")

    def recognises(self, head: str, reading: Reading) -> bool:
        return "\t" in head and _has_tabs(table_in_plain_text(head, reading))

    def has_a_record_a_line(self, head: str, reading: Reading) -> bool:
        return _has_tabs(find_table(head, reading))


def _has_tabs(table: Table | None) -> bool:
    return table is not None and table.delimiter == "\t"


def _checked(rows: Iterable[Cells], table: Table, reading: Reading) -> Iterator[Cells]:
    """Refuse a row whose cells may not be under their own names."""
    names = table.header.names
    width = len(names)
    named_width = max(i for i, name in enumerate(names, 1) if name.strip())
    # Some programs end every row but the header with a delimiter.
    padded_width = max(table.widths, key=table.widths.__getitem__, default=width)
    for row in rows:
        line, cells = row
        if cells == _CODE_FENCE:
            row = line, []
        elif not named_width <= len(cells) <= width and line > table.header.line:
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
    for line, cells in split_rows(split_lines(blocks, reading), ",", reading):
        if count_filled(cells) and "".join(cells).strip(DELIMITERS):
            raise reading.error("the header is too far down. Remove the rows above it.", line)
        yield "", None, None
