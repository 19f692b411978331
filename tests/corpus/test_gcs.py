"""gs:// through the real client, against a stand-in for the JSON API on loopback."""

import pytest

from tests.corpus.helpers import pairs, refusal, sources, texts
from textmill.corpus.fingerprint import fingerprint

pytestmark = pytest.mark.xdist_group("gcs")


@pytest.fixture
def store(bucket):
    bucket.objects = {
        "reviews/": b"",
        "reviews/neg/a [1].txt": b"dull",
        "reviews/pos/b.txt": "fine café".encode(),
        "reviews/pos/.DS_Store": b"\0\1",
        "reviews/runs/textmill-workspace.json": b"{}",
        "reviews/runs/log.txt": b"a log",
        "table.csv": b"text,label\nhello,1\n",
    }
    return bucket


def test_file_folder_and_glob(store):
    assert pairs("gs://corpus/table.csv") == [("hello", "1")]
    assert pairs("gs://corpus/reviews/") == [("dull", "neg"), ("fine café", "pos")]
    assert texts("gs://corpus/reviews/*/*.txt") == ["dull", "fine café"]
    assert texts("gs://corpus/reviews/neg/a [1].txt") == ["dull"]
    assert texts("gs://corpus") == ["dull", "fine café", "hello"]


def test_the_fingerprint_sees_an_edit_without_downloading(store):
    before = fingerprint(sources("gs://corpus/reviews"))
    assert fingerprint(sources("gs://corpus/reviews")) == before
    store.objects["reviews/neg/a [1].txt"] = b"drab"
    assert fingerprint(sources("gs://corpus/reviews")) != before
    assert store.downloads == 0


def test_missing_and_forbidden_paths(store):
    assert "no such file or folder" in refusal("gs://corpus/absent")
    assert "your access" in refusal("gs://private/a.txt")
