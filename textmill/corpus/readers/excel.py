"""Excel and OpenDocument workbooks: every visible sheet that has the text column."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from textmill.corpus.readers.cells import as_text
from textmill.corpus.readers.columns import choose_columns, is_column_name, text_candidates
from textmill.corpus.readers.grid import HEAD_ROWS, Cells, Header, find_header, read_grid
from textmill.corpus.readers.reader import Reader
from textmill.corpus.readers.sheet_sizes import check_sheet_sizes
from textmill.corpus.readers.unpacking import ZIP_DAMAGE, open_seekable, open_zip
from textmill.corpus.reading import EMPTY_FILE, OTHER_SHEET, Reading, Row

_XLS = b"\xd0\xcf\x11\xe0"
_ERROR = "\uffff"  # stands for #N/A, #REF! and the like; XML cannot hold it, so no text can


class ExcelReader(Reader):
    name = "excel"
    extensions = (".xlsx", ".xlsm", ".xls", ".ods")

    def read(self, reading: Reading) -> Iterator[Row]:
        import python_calamine as calamine

        with open_seekable(reading) as file:
            try:
                if file.read(len(_XLS)) != _XLS:
                    check_sheet_sizes(open_zip(file, reading), reading)
                file.seek(0)
                yield from _read_sheets(calamine.load_workbook(file), reading)
            except (*ZIP_DAMAGE, calamine.CalamineError) as error:
                raise reading.error(
                    f"is not a workbook, or is damaged, cut off or locked ({error}). Save it again "
                    "as .xlsx, with no password."
                ) from None


def _read_sheets(workbook: Any, reading: Reading) -> Iterator[Row]:
    import python_calamine as calamine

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
            yield (
                ("", None, "Excel error")
                if _ERROR in text or label == _ERROR
                else (text, label, skipped)
            )


def _rows(sheet: Any) -> Iterator[Cells]:
    # Rows start at the sheet's first row, but cells at its first used column.
    started = False
    for number, row in enumerate(sheet.iter_rows(preserve_errors=True) if sheet.start else [], 1):
        cells = [cell if isinstance(cell, str) else _as_shown(cell) for cell in row]
        if started := started or any(cells):
            yield number, cells


def _as_shown(cell: Any) -> str:
    if type(cell).__name__ == "CellError":
        return _ERROR
    return str(cell).upper() if isinstance(cell, bool) else as_text(cell)
