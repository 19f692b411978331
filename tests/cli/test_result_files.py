"""The three output formats."""

import csv
import json
import stat

import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textmill.cli.result_files import as_cell, writing

COLUMNS = {"text": "string", "probability": "float64"}
TEXTS = st.text() | st.text("=+-@＝ \t\r\n\",;'1a\x00\x1b\x85\x9b\u2028\u202e")
ROWS = st.fixed_dictionaries({"text": TEXTS, "probability": st.none() | st.floats(-9, 9)})
CHUNKS = st.lists(st.lists(ROWS, max_size=3), max_size=3)


def written(path, chunks):
    with writing(path) as write:
        write(COLUMNS, chunks)
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("formats")


@given(CHUNKS)
def test_json_lines_and_parquet_keep_every_value(folder, chunks):
    rows = [row for chunk in chunks for row in chunk]
    lines = written(folder / "out.jsonl", chunks).read_text(encoding="utf-8")
    assert [json.loads(line) for line in lines.splitlines()] == rows
    assert not set(lines) & set("\x1b\x9b\u202e")
    assert pyarrow.parquet.read_table(written(folder / "out.parquet", chunks)).to_pylist() == rows


@given(CHUNKS)
def test_csv_has_a_row_for_each_and_nothing_that_takes_effect(folder, chunks):
    with written(folder / "out.csv", chunks).open(encoding="utf-8", newline="") as file:
        found = list(csv.DictReader(file))
    for cells, row in zip(found, [row for chunk in chunks for row in chunk], strict=True):
        assert (float(cells["probability"]) if cells["probability"] else None) == row["probability"]
        assert not set(cells["text"]) & set("\x00\r\x1b\x9b\u202e")
        if cells["text"].lstrip().startswith(tuple("=+-@＝")):
            assert cells["text"][1:].replace(".", "").isdigit()


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("-1+1", "'-1+1"),
        ("\tx", "'\tx"),
        ("-1", "-1"),  # a common label
        ("a = b, 좋다", "a = b, 좋다"),
        ("\x1b[2J", r"\x1b[2J"),
    ],
)
def test_cells(text, cell):
    assert as_cell(text) == cell


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    (path := tmp_path / "out.csv").touch(0o600)
    assert stat.S_IMODE(written(path, []).stat().st_mode) == 0o600
    assert path.read_text() == "text,probability\n"
