"""Excel workbooks: every visible sheet that has the text column."""

import zipfile
from collections.abc import Iterator
from typing import Any

import python_calamine as calamine

from textmill.text.readers.cells import as_text
from textmill.text.readers.decoding import check_expansion
from textmill.text.readers.grid import HEAD_ROWS, find_header, read_grid
from textmill.text.readers.reading import Reading, Row


def read(reading: Reading) -> Iterator[Row]:
    with reading.source.open() as file:
        try:
            with zipfile.ZipFile(file) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
            check_expansion(reading, reading.source.size, unpacked)
            file.seek(0)
            yield from _read_sheets(calamine.load_workbook(file), reading)
        except (zipfile.BadZipFile, calamine.CalamineError) as error:
            raise reading.error(
                f"is not an .xlsx workbook, or is damaged or has a password ({error}). Save it "
                "again from Excel."
            ) from None


def _read_sheets(workbook: Any, reading: Reading) -> Iterator[Row]:
    for about in workbook.sheets_metadata:
        sheet = workbook.get_sheet_by_name(about.name)
        rows = [(n, [as_text(c) for c in row]) for n, row in enumerate(sheet.iter_rows(), 1)]
        if header := find_header(rows[:HEAD_ROWS], reading.settings.data):
            yield from read_grid(rows, header, reading)
