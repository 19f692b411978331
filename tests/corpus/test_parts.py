import gzip
import json
import pickle

import pyarrow
import pyarrow.parquet
import pytest

from tests.corpus.helpers import make_settings, records, sources, write
from textmill.corpus import parts
from textmill.corpus.parts import split_source
from textmill.corpus.records import read_records
from textmill.schemas.errors import InputError

TEXTS = [f"récord {number}" if number % 7 else "" for number in range(200)]
PLAIN = "\n".join(TEXTS)
TSV = "Title\nlabel\ttext\n" + "".join(f"1\t{text}\n" for text in TEXTS)
JSONL = "".join(json.dumps({"text": text}) + "\n" for text in TEXTS)


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(parts, "PART_BYTES", 300)


def read_in_parts(path, **options):
    settings = make_settings(**options)
    [source] = sources(path, **options)
    found = pickle.loads(pickle.dumps(split_source(source, settings)))
    return len(found), [record for part in found for record in read_records(part, settings)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", PLAIN),
        ("a", "\ufeff" + PLAIN.replace("\n", "\r\n") + "\r\n"),
        ("a.tsv", TSV),
        ("a.txt", TSV),
        ("a.jsonl", JSONL),
    ],
    ids=range(5),
)
def test_parts_add_up_to_the_file(tmp_path, name, content):
    path = write(tmp_path / name, content)
    count, found = read_in_parts(path)
    assert count > 4
    assert found == records(path)


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.txt", PLAIN, {"unit": "paragraph"}),
        ("a.txt", PLAIN.encode("utf-16"), {}),
        ("a.txt", PLAIN.replace("\n", "\r"), {}),
        ("a.txt.gz", gzip.compress(PLAIN.encode(), compresslevel=0), {}),
        ("a.csv", TSV.replace("\t", ","), {}),
        ("a.json", json.dumps(TEXTS, indent=0), {}),
        ("a.jsonl", JSONL.replace("{", "{\n"), {}),
    ],
    ids=range(7),
)
def test_other_files_stay_whole(tmp_path, name, content, options):
    path = write(tmp_path / name, content)
    assert read_in_parts(path, **options) == (1, records(path, **options))


def test_parquet_splits_by_row_group(tmp_path):
    path = tmp_path / "a.parquet"
    pyarrow.parquet.write_table(pyarrow.table({"text": TEXTS}), path, row_group_size=50)
    assert read_in_parts(path) == (4, records(path))


def test_a_part_reports_the_line_in_the_whole_file(tmp_path):
    with pytest.raises(InputError, match=r"a\.jsonl, line 201: "):
        read_in_parts(write(tmp_path / "a.jsonl", JSONL + '{"text": "cut'))
