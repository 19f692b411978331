"""gs:// through the real client, against a stand-in for the JSON API on loopback."""

import pytest

from tests.corpus import samples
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


def test_an_object_that_is_stored_gzipped_is_read_whole(bucket, monkeypatch):
    handler = bucket.RequestHandlerClass
    about, reply = handler.about, handler.reply

    def reply_as_stored(self, status, body=b"", **headers):
        """As Cloud Storage answers a client that accepts gzip: whole, and still packed."""
        if self.query.get("alt") == "media":
            assert "gzip" in self.headers["Accept-Encoding"]
            status, body, headers = 200, bucket.objects[self.name], {"Content-Encoding": "gzip"}
        reply(self, status, body, **headers)

    monkeypatch.setattr(handler, "reply", reply_as_stored)
    monkeypatch.setattr(
        handler, "about", lambda *given: about(*given) | {"contentEncoding": "gzip"}
    )
    lines = [f"Line number {n}." for n in range(500)]
    for name in ("lines.txt", "letter.docx", "files.zip"):
        bucket.objects[name] = samples.gzipped(samples.FORMATS[name](lines))
        assert texts(f"gs://corpus/{name}") == lines


def test_an_archive(bucket):
    bucket.objects["a.zip"] = samples.zipped({"set/a.txt": "one", "b.txt": "two"})
    assert texts("gs://corpus/a.zip/set") == ["one"]
