from pathlib import Path

import numpy
import pandas
import pytest

from tests.corpus.helpers import make_settings
from textmill.corpus import in_memory
from textmill.corpus.discovery import find_sources
from textmill.corpus.fingerprint import fingerprint
from textmill.corpus.records import read_records
from textmill.schemas.errors import InputError

TEXTS = ["Où est-il ?", "Two\nlines", "see example.com"]


def found(given, workspace, **options):
    table = None if given is None else in_memory.as_json_lines(given)
    return find_sources([in_memory.INPUT], make_settings(**options), str(workspace), table)


def read(given, workspace, **options):
    [source] = found(given, workspace, **options)
    return list(read_records(source, make_settings(**options)))


@pytest.mark.parametrize(
    "given",
    [TEXTS, tuple(TEXTS), numpy.array(TEXTS), pandas.Series(TEXTS), pandas.DataFrame(TEXTS)],
    ids=lambda given: type(given).__name__,
)
def test_texts(tmp_path, given):
    assert [record.text for record in read(given, tmp_path)] == TEXTS
    assert not list(tmp_path.iterdir())


def test_a_data_frame_is_a_table(tmp_path):
    frame = pandas.DataFrame({"head": ["a", None, "c"], "rest": "z", "label": [1, 2, None]})
    records = read(frame, tmp_path, task="classify", text_column=["head", "rest"])
    assert records == [("a\nz", "1", None), ("z", "2", None), ("c\nz", None, "no label")]
    with pytest.raises(InputError, match="two columns of one name"):
        read(frame[["rest", "rest"]], tmp_path)
    with pytest.raises(InputError, match="is empty"):
        read(frame[:0], tmp_path)


@pytest.mark.parametrize(
    "paths", ["a b", Path("a"), [], ["typo.txt"], ["my songs/", "gs://b/c"], [Path("a"), "b"]]
)
def test_paths_are_not_texts(paths):
    assert in_memory.as_json_lines(paths) is None


def test_a_name_that_exists_is_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert in_memory.as_json_lines(["songs", "poems"])
    Path("songs").mkdir()
    assert in_memory.as_json_lines(["songs", "poems"]) is None


def test_the_pipeline_reads_a_copy_that_then_goes(tmp_path):
    with in_memory.staged(str(tmp_path), in_memory.as_json_lines(TEXTS)):
        assert fingerprint(found(None, tmp_path)) == fingerprint(found(list(TEXTS), tmp_path))
        assert fingerprint(found(None, tmp_path)) != fingerprint(found(TEXTS[:2], tmp_path))
        assert read(None, tmp_path) == read(TEXTS, tmp_path)
    assert not list(tmp_path.iterdir())
