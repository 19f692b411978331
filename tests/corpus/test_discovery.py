import os
import shutil

import pytest

from tests.corpus.helpers import pairs, refusal, skips, sources, texts, write
from textmill.corpus.fingerprint import fingerprint
from textmill.corpus.listing import WORKSPACE_MARKER

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(64))


def fill(folder, *names):
    for name in names:
        write(folder / name, f"in {name}")
    return folder


def names(*inputs, **options):
    return [source.name for source in sources(*inputs, **options) if not source.skipped]


def test_hidden_and_backup_files_are_never_read(tmp_path):
    unread = [".DS_Store", "._a.txt", "a.txt~", "a.txt.BAK", "~$a.xlsx", ".git/x", "__MACOSX/x"]
    fill(tmp_path, "b.txt", "deep/er/a.txt", "lost+found/x", *unread)
    for given in (tmp_path, tmp_path / "*", tmp_path / "**/*"):
        assert names(given) == ["b.txt", "deep/er/a.txt"]
    assert skips(tmp_path / "b.txt", tmp_path / "a.txt~") == {"hidden or backup file": 1}
    assert "never read as input (hidden or backup file)" in refusal(tmp_path / "a.txt~")


def test_workspaces_are_never_read(tmp_path):
    fill(tmp_path, "a.txt", "new/log.txt", "other/logs/log.txt", f"other/{WORKSPACE_MARKER}")
    (tmp_path / "link").symlink_to(tmp_path / "other/logs")
    workspace = str(tmp_path / "new")
    for given in ([tmp_path], [tmp_path / "**/*.txt"], list(tmp_path.iterdir())):
        assert names(*given, workspace=workspace) == ["a.txt"]
    assert "in a workspace" in refusal(tmp_path / "other/logs/log.txt")


def test_a_file_is_read_once_however_it_is_named(tmp_path):
    fill(tmp_path, "songs [live]/a.txt")
    folder = tmp_path / "songs [live]"
    (folder / "loop").symlink_to(folder)
    (folder / "b.txt").symlink_to(folder / "a.txt")
    assert names(folder, folder / "*.txt", folder / "a.txt") == ["a.txt"]


def test_held_out_files_leave_the_training_input(tmp_path):
    fill(tmp_path, "a.txt", "t.txt", "v.txt")
    test, validation = str(tmp_path / "t.txt"), str(tmp_path / "v.txt")
    found = sources(tmp_path, test=test, validation=validation)
    assert [(source.name, source.split) for source in found] == [
        ("a.txt", "train"),
        ("v.txt", "validation"),
        ("t.txt", "test"),
    ]
    assert "nothing to train on" in refusal(test, test=test)
    assert "both --validation and --test" in refusal(tmp_path, test=test, validation=test)


def test_strays_are_counted_in_a_folder_and_refused_by_name(tmp_path):
    fill(tmp_path, "a.txt")
    image, empty = write(tmp_path / "cover.png", PNG), write(tmp_path / "empty.txt", "")
    for options in ({}, {"encoding": "latin-1"}):
        assert skips(tmp_path, **options) == {"binary file": 1, "empty file": 1}
    assert "is not text" in refusal(image)
    assert "is empty" in refusal(empty)
    write(tmp_path / "damaged.txt", PNG)
    assert "damaged.txt: is not text" in refusal(tmp_path)


def test_bad_paths(tmp_path):
    assert "no such file or folder" in refusal(tmp_path / "absent")
    assert "no files found" in refusal(tmp_path)
    assert "no files found" in refusal(tmp_path / "*.txt")
    assert "only local and gs://" in refusal("s3://bucket/a.txt")
    assert "is empty" in refusal("")
    os.mkfifo(tmp_path / "pipe")
    assert "not a regular file" in refusal(tmp_path / "pipe")
    (tmp_path / "broken.txt").symlink_to("absent")
    assert "broken.txt" in refusal(tmp_path)


@pytest.mark.parametrize(
    "inputs", [["."], ["news"], ["news/*/**/*.txt"], ["news/sport", "news/café"], ["news/*"]]
)
def test_class_folders(tmp_path, monkeypatch, inputs):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "news/café/1.txt", "one\n\ntwo")
    write(tmp_path / "news/sport/1.txt", "three")
    assert pairs(*inputs) == [("one\n\ntwo", "café"), ("three", "sport")]
    assert texts(*inputs) == ["one", "two", "three"]
    assert len(set(names(*inputs))) == 2


def test_class_folders_with_subfolders_tables_and_a_readme(tmp_path):
    fill(tmp_path, "README.txt", "neg/2023/a.txt")
    write(tmp_path / "pos/b.csv", "text\nfine")
    write(tmp_path / "pos/c.csv", "text,label\nown,mixed\nnone,")
    assert pairs(tmp_path) == [("in neg/2023/a.txt", "neg"), ("fine", "pos"), ("own", "mixed")]
    assert skips(tmp_path, task="classify") == {"no label": 2}


def test_split_folders_are_not_classes(tmp_path):
    fill(tmp_path, "train/neg/a.txt", "train/pos/a.txt", "test/pos/a.txt")
    assert "are splits, not classes" in refusal(tmp_path, task="classify")
    found = pairs(tmp_path, test=str(tmp_path / "test"))
    assert [label for _, label in found] == ["neg", "pos", "pos"]


def test_the_fingerprint_follows_content_names_and_splits(tmp_path):
    folder = fill(tmp_path / "corpus", "a.txt", "b.txt")
    original = fingerprint(sources(folder))
    moved = shutil.move(folder, tmp_path / "moved")
    os.utime(moved / "a.txt", (0, 0))
    assert fingerprint(sources(moved)) == original
    seen = {original, fingerprint(sources(moved, test=str(moved / "b.txt")))}
    write(moved / "a.txt", "IN a.txt")
    seen.add(fingerprint(sources(moved)))
    (moved / "a.txt").rename(moved / "aa.txt")
    seen.add(fingerprint(sources(moved)))
    assert len(seen) == 4
