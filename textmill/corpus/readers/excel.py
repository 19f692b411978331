"""Excel workbooks: every visible sheet that has the text column."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import python_calamine as calamine

from textmill.corpus.readers.cells import as_text
from textmill.corpus.readers.columns import choose_columns, is_column_name, text_candidates
from textmill.corpus.readers.decoding import check_expansion
from textmill.corpus.readers.grid import HEAD_ROWS, Cells, Header, find_header, read_grid
from textmill.corpus.readers.reader import Reader
from textmill.corpus.reading import EMPTY_FILE, OTHER_SHEET, Reading, Row
from textmill.schemas import limits

_LAST_CELL = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
# zipfile raises RuntimeError for a member whose flags or method it cannot handle.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, calamine.CalamineError)
_ERROR = "\uffff"  # stands for #N/A, #REF! and the like; XML cannot hold it, so no text can


class ExcelReader(Reader):
    name = "excel"
    extensions = (".xlsx", ".xlsm")

    def read(self, reading: Reading) -> Iterator[Row]:
        with reading.source.open() as file:
            try:
                with zipfile.ZipFile(file) as archive:
                    unpacked = sum(member.file_size for member in archive.infolist())
                    check_expansion(reading, reading.source.size, unpacked)
                    _check_spans(archive, reading)
                file.seek(0)
                yield from _read_sheets(calamine.load_workbook(file), reading)
            except _DAMAGE as error:
                raise reading.error(
                    f"is not an .xlsx workbook, or is damaged, cut off or locked ({error}). Save "
                    "it again as .xlsx, with no password."
                ) from None


def _check_spans(archive: zipfile.ZipFile, reading: Reading) -> None:
    """Calamine allocates a sheet's whole rectangle, and aborts the process if it cannot."""
    for name in archive.namelist():
        with archive.open(name) as member:
            corner = _LAST_CELL.search(member.read(4096))
        if corner:
            columns = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(corner[1])))
            if columns * int(corner[2]) > limits.SHEET_CELLS:
                raise reading.error(
                    f"a sheet reaches cell {(corner[1] + corner[2]).decode()}, past the limit of "
                    f"{limits.SHEET_CELLS:,} cells. Delete the rows and columns beyond the "
                    "table, or save it as CSV."
                )


def _read_sheets(workbook: Any, reading: Reading) -> Iterator[Row]:
    data = reading.settings.data
    sheets: list[tuple[Reading, Header, Iterator[Cells]]] = []
    for about in workbook.sheets_metadata:
        if about.typ != calamine.SheetTypeEnum.WorkSheet:
            continue
        if about.visible != calamine.SheetVisibleEnum.Visible:
            yield about.name, None, OTHER_SHEET
            continue
        name = f"{reading.source.name}, sheet {about.name!r}"
        of_sheet = replace(reading, source=replace(reading.source, name=name))
        rows = _rows(workbook.get_sheet_by_name(about.name, load_merged_cells=False))
        head = list(islice(rows, HEAD_ROWS))
        if header := find_header(head, data):
            sheets.append((of_sheet, header, chain(head, rows)))
    if not sheets:
        if reading.source.named:
            raise reading.error("every visible sheet is empty. Leave it out, or name its folder.")
        yield "", None, EMPTY_FILE
        return
    # A sheet of notes has one column too, but no usual name on it.
    with_text = [sheet for sheet in sheets if text_candidates(sheet[1].names, data)]
    named = [sheet for sheet in with_text if any(is_column_name(n, data) for n in sheet[1].names)]
    wanted = named or with_text
    if not wanted:
        of_sheet, header, _ = max(sheets, key=lambda sheet: len(sheet[1].names))
        choose_columns(header.names, of_sheet, header.line or None)  # raises, with the columns
    for sheet in sheets:
        of_sheet, header, rows = sheet
        if sheet not in wanted:
            yield of_sheet.source.name, None, OTHER_SHEET
            continue
        for text, label, skipped in read_grid(rows, header, of_sheet):
            yield ("", None, "Excel error") if _ERROR in (text, label) else (text, label, skipped)


def _rows(sheet: Any) -> Iterator[Cells]:
    # Rows start at the sheet's first row, but cells at its first used column.
    started = False
    for number, row in enumerate(sheet.iter_rows(preserve_errors=True) if sheet.start else [], 1):
        cells = [cell if isinstance(cell, str) else _as_shown(cell) for cell in row]
        if started := started or any(cells):
            yield number, cells


def _as_shown(cell: Any) -> str:
    if isinstance(cell, calamine.CellError):
        return _ERROR
    return str(cell).upper() if isinstance(cell, bool) else as_text(cell)
