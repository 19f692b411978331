import datetime

import openpyxl

from tests.corpus.helpers import pairs, refusal, skips, write


def save(path, hidden=(), **sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


def test_cells_read_as_they_are_shown(tmp_path):
    rows = [["007", 1], [42, 2.5], ["NA", True], ["a_x000D_\nb", datetime.date(2024, 1, 2)]]
    path = save(tmp_path / "a.XLSX", data=[["Text", "Label"], *rows])
    assert pairs(path) == [("007", "1"), ("42", "2.5"), ("NA", "TRUE"), ("a\nb", "2024-01-02")]


def test_every_visible_table_is_read_and_the_rest_is_counted(tmp_path):
    path = save(
        tmp_path / "a.xlsx",
        hidden=["old"],
        notes=[["Notes"], ["Exported on Monday"]],
        march=[
            [],
            [None, "Survey"],
            [None, "text", "label"],
            [None, "a", 1],
            [],
            [None, "#REF!", 1],
        ],
        april=[["label", "text"], [0, "b"]],
        old=[["text", "label"], ["c", 1]],
    )
    assert pairs(path) == [("a", "1"), ("b", "0")]
    assert skips(path) == {
        "hidden sheet or sheet with no text column": 2,
        "above the header": 1,
        "empty": 1,
        "Excel error": 1,
    }


def test_refusals(tmp_path):
    path = save(tmp_path / "a.xlsx", data=[[], [], ["a", "b"], [1, 2]])
    assert "a.xlsx, sheet 'data', line 3: no column is clearly the text" in refusal(path)
    assert "cut off" in refusal(write(path, path.read_bytes()[:-100]))
    assert "is not a workbook" in refusal(write(path, "text,label\n"))
    assert "every visible sheet is empty" in refusal(save(path))


def test_a_damaged_archive_entry_is_refused(tmp_path):
    path = save(tmp_path / "a.xlsx", data=[["text"], ["a"]])
    content = bytearray(path.read_bytes())
    content[content.index(b"PK\1\2") + 10] = 77  # the first member's compression method
    assert "damaged" in refusal(write(path, bytes(content)))
