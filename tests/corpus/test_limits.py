"""Each limit at its border. Those on length are lowered, to keep the files small."""

import gzip
import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from tests.corpus.helpers import make_settings, refusal, sources, texts, write
from textmill.corpus.inspection import inspect
from textmill.corpus.readers import unpacking
from textmill.schemas import limits
from textmill.schemas.errors import InputError


@pytest.mark.parametrize(
    ("name", "template", "options"),
    [
        ("a.txt", "{}\n", {}),
        ("a.txt", "{}\n", {"unit": "paragraph"}),
        ("a.txt", "{}", {"unit": "file"}),
        ("a.csv", "text\n{}\n", {}),
        ("a.jsonl", '{{"text": "{}"}}', {}),
    ],
)
def test_record_length(tmp_path, monkeypatch, name, template, options):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 1000)
    monkeypatch.setattr(unpacking, "CHUNK_BYTES", 64)
    path = tmp_path / name
    assert texts(write(path, template.format("a" * 980)), **options) == ["a" * 980]
    assert "limit of 1,000" in refusal(write(path, template.format("a" * 1200)), **options)


def test_cell_length(tmp_path, monkeypatch):
    path = write(tmp_path / "a.csv", 'text\nfirst\n"' + "a\n" * 100_000 + '"')
    assert len(texts(path)[1]) == 199_999  # past the csv module's own default
    monkeypatch.setattr(limits, "CELL_CHARACTERS", 1000)
    assert "line 3: a cell is longer than the limit" in refusal(path)


def test_expansion(tmp_path):
    blank = b"\n" * (limits.EXPANSION_FREE_BYTES + 1)
    write(tmp_path / "a.txt.gz", gzip.compress(blank))
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", blank)
    for name, rows in [("packed", [blank]), ("repeated", [b"a" * 40_000] * 1000)]:
        table = pyarrow.table({"text": rows})
        pyarrow.parquet.write_table(table, tmp_path / f"{name}.parquet", compression="zstd")
    for path in tmp_path.iterdir():
        assert "more than 200 times its size" in refusal(path, encoding="utf-8")


def test_sheet_size(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = "text"
    workbook.active.cell(limits.SHEET_CELLS // 1000 + 1, 1000, "stray")
    workbook.save(tmp_path / "a.xlsx")
    assert "limit of 30,000,000 cells" in refusal(tmp_path / "a.xlsx")


def test_classes(tmp_path):
    def labels(count, task):
        write(tmp_path / "a.csv", "text,label\n" + "".join(f"a,{n}\n" for n in range(count)))
        return inspect(sources(tmp_path), make_settings(task)).labels

    assert len(labels(limits.CLASSES, "classify")) == limits.CLASSES
    assert labels(limits.CLASSES + 1, "next-word") == {}
    with pytest.raises(InputError, match="more than 1,000 classes"):
        labels(limits.CLASSES + 1, "classify")
