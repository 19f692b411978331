import bz2
import io
import lzma
import tarfile
import tracemalloc
import zipfile

import pytest
from backports import zstd

from tests.corpus import samples
from tests.corpus.helpers import make_settings, pairs, refusal, skips, sources, texts, write
from textmill.corpus import archives
from textmill.corpus.fingerprint import fingerprint
from textmill.corpus.inspection import inspect
from textmill.corpus.listing import WORKSPACE_MARKER
from textmill.schemas import limits

PACKERS = {
    "a.zip": samples.zipped,
    "a.tar": samples.tarred,
    "a.tar.gz": lambda members: samples.gzipped(samples.tarred(members)),
    "a.tar.bz2": lambda members: bz2.compress(samples.tarred(members)),
    "a.tar.xz": lambda members: lzma.compress(samples.tarred(members), preset=0),
    "a.tar.zst": lambda members: zstd.compress(samples.tarred(members)),
}
REVIEWS = {
    "./reviews/café/1.txt": "warm\n\nand full",
    "./reviews/café/.DS_Store": "junk",
    "./reviews/café/cover.png": b"\x89PNG\r\n\x1a\n" + bytes(range(64)),
    "./reviews/inn/2.csv": "text\ndamp",
    "./reviews/inn/2.csv~": "text\nold",
    "./reviews/inn/more.zip": samples.zipped({"a.txt": "nested"}),
    "__MACOSX/reviews/._1.txt": "junk",
    f"./reviews/runs/{WORKSPACE_MARKER}": "{}",
    "./reviews/runs/log.txt": "a log",
}


@pytest.mark.parametrize("buffered", [0, 1000])
@pytest.mark.parametrize("name", PACKERS)
def test_an_archive_is_a_folder(tmp_path, monkeypatch, name, buffered):
    monkeypatch.setattr(archives, "_BUFFERED_BYTES", buffered)
    path = write(tmp_path / name, PACKERS[name](REVIEWS))
    assert pairs(path) == [("warm\n\nand full", "café"), ("damp", "inn")]
    assert skips(path, task="classify") == {"binary file": 1, "archive in an archive": 1}
    assert inspect(sources(path), make_settings()).sources[0].name == f"{name}/reviews/café/1.txt"
    assert list(tmp_path.iterdir()) == [path]


def test_a_path_goes_on_into_an_archive(tmp_path):
    members = {f"set/{split}/{n}/a.txt": split for split in ("train", "test") for n in "xy"}
    path = write(tmp_path / "a.zip", samples.zipped(members))
    train, test = path / "set/train", path / "set/test"
    assert "are splits, not classes" in refusal(path, task="classify")
    found = pairs(train, test=str(test))
    assert found == [("train", "x"), ("train", "y"), ("test", "x"), ("test", "y")]
    assert texts(test / "x/a.txt") == ["test"]
    assert fingerprint(sources(train)) != fingerprint(sources(test))
    assert "no files found under set/tests" in refusal(path / "set/tests")


def test_a_damaged_member_is_named(tmp_path):
    path = write(tmp_path / "a.zip", samples.zipped({"b/c.jsonl": '{"text": "a"}\n{"te'}))
    assert refusal(path).startswith("a.zip/b/c.jsonl, line 2: ")


def test_a_tar_that_ends_early_or_loses_a_header_is_refused(tmp_path):
    whole = samples.tarred({"a.txt": "one", "b.txt": "two"})
    for content in (whole[:1024], whole[:1024] + b"x" + whole[1025:]):
        assert "damaged or cut off" in refusal(write(tmp_path / "a.tar", content))


def test_links_are_not_followed(tmp_path):
    link = tarfile.TarInfo("link.txt")
    link.type, link.linkname = tarfile.SYMTYPE, str(write(tmp_path / "other.txt", "private"))
    content = link.tobuf() + samples.tarred({"a.txt": "one"})
    assert texts(write(tmp_path / "a.tar", content)) == ["one"]


def test_a_password_is_named(tmp_path):
    content = bytearray(samples.zipped({"a.txt": "one"}))
    content[content.index(b"PK\1\2") + 8] |= 1
    assert "password" in refusal(write(tmp_path / "a.zip", bytes(content)))


def test_expansion_is_refused_in_little_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", 1_000_000)
    blank = b"\n" * 30_000_000
    long_name = tarfile.TarInfo("x" * len(blank)).tobuf(tarfile.GNU_FORMAT)
    small = samples.gzipped(b" " * 900_000)
    bombs = {name: PACKERS[name]({"a.txt": blank}) for name in ("a.zip", "a.tar.gz", "a.tar.zst")}
    bombs |= {
        "a.txt.xz": lzma.compress(blank, preset=0),
        "a.txt.zst": zstd.compress(blank),
        "name.tgz": samples.gzipped(long_name),
        "twice.tgz": PACKERS["a.tar.gz"]({f"{n}.txt.gz": small for n in range(50)}),
        "a.pdf.gz": samples.gzipped(blank),
    }
    bombs |= dict.fromkeys(["a.docx", "a.epub", "a.ods"], bombs["a.zip"])
    for name, content in bombs.items():
        tracemalloc.start()
        message = refusal(write(tmp_path / name, content))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert message.startswith(name)
        assert "more than 200 times its size" in message
        assert peak < len(blank) / 2


def test_a_zip_method_with_no_bound_is_refused(tmp_path):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.txt", "one")
    assert "other than Deflate" in refusal(write(tmp_path / "a.zip", content.getvalue()))
