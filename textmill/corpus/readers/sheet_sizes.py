"""Calamine allocates a sheet's whole rectangle, and aborts the process if it cannot."""

import re
import zipfile
from collections.abc import Mapping
from typing import IO

from textmill.corpus.readers.unpacking import check_expansion
from textmill.corpus.reading import Reading
from textmill.schemas import limits

_LAST_CELL = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_CELLS = (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")


def check_sheet_sizes(workbook: zipfile.ZipFile, reading: Reading) -> None:
    for name in workbook.namelist():
        with workbook.open(name) as member:
            if name == "content.xml":
                _check_open_document(member, reading)
            elif corner := _LAST_CELL.search(member.read(4096)):
                letters = enumerate(reversed(corner[1]))
                _check(int(corner[2]), sum((one - 64) * 26**i for i, one in letters), reading)


def _check(rows: int, columns: int, reading: Reading) -> None:
    if rows * columns > limits.SHEET_CELLS:
        raise reading.error(
            f"a sheet reaches row {rows:,} and column {columns:,}, past the limit of "
            f"{limits.SHEET_CELLS:,} cells. Delete the rows and columns beyond the table, or save "
            "it as CSV."
        )


def _check_open_document(content: IO[bytes], reading: Reading) -> None:
    from lxml import etree

    try:
        etree.parse(content, etree.XMLParser(target=_Extent(reading), resolve_entities=False))
    except etree.LxmlError as error:
        raise ValueError(error) from None


class _Extent:
    """A parser's target. OpenDocument states no size, and repeats a row or cell by a count."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._row = self._column = self._width = self._characters = 0
        self._rows = self._copies = 1

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == f"{_TABLE}table":
            self._row = self._width = 0
        elif tag == f"{_TABLE}table-row":
            self._rows = int(attributes.get(f"{_TABLE}number-rows-repeated", 1))
            self._row, self._column = self._row + self._rows, 0
        elif tag in _CELLS:
            columns = int(attributes.get(f"{_TABLE}number-columns-repeated", 1))
            self._column, self._copies = self._column + columns, columns * self._rows
            if _VALUE_TYPE in attributes:  # empty cells pad every sheet to its full size
                self._width = max(self._width, self._column)
                _check(self._row, self._width, self._reading)

    def data(self, text: str) -> None:
        self._characters += len(text.strip()) * self._copies
        check_expansion(self._reading, self._reading.source.size, self._characters)

    def close(self) -> None:
        pass
