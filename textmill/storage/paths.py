"""Local and gs:// paths behind pathlib's methods, and what the two do differently."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from textmill.schemas.errors import InputError
from textmill.storage.filesystem import GCS, explained


def to_path(place: str | Path, *below: str) -> Path:
    """A path in a bucket has pathlib's methods, but cannot be passed to `os` or `shutil`."""
    if str(place).startswith(GCS):
        from textmill.storage.bucket import BucketPath

        if not str(place).removeprefix(GCS).partition("/")[0]:
            raise InputError(f"{place} names no bucket. Write it like gs://BUCKET/FOLDER.")
        return cast(Path, BucketPath(str(place), *below))
    if "://" in str(place):
        raise InputError(f"{place} is neither a local folder nor a gs:// path. Name one of those.")
    return Path(place, *below)


def in_bucket(path: Path) -> bool:
    return not isinstance(path, Path)


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of names, would survive a power cut."""
    if in_bucket(path):
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_atomically(path: Path, text: str) -> None:
    if in_bucket(path):  # an object appears whole or not at all
        path.write_bytes(text.encode())
        return
    draft = path.with_name(f".{path.name}.draft")
    draft.write_text(text, encoding="utf-8")
    flush(draft)
    draft.replace(path)


def subfolders(folder: Path) -> dict[str, bool]:
    """Each one's name, and whether `move_model` has left it whole. A failure to look is raised."""
    if in_bucket(folder):
        from textmill.storage import bucket

        return bucket.subfolders(folder)
    # `glob` would take a folder that it may not read for an empty one.
    with explained(str(folder)), contextlib.suppress(FileNotFoundError):
        return {path.name: True for path in folder.iterdir() if path.is_dir()}
    return {}


def copy_tree(source: Path, target: Path) -> None:
    if in_bucket(source) or in_bucket(target):
        from textmill.storage import bucket

        bucket.copy_tree(source, target)
    else:
        shutil.copytree(source, target)


def remove_tree(folder: Path) -> None:
    if in_bucket(folder):
        from textmill.storage import bucket

        bucket.remove_tree(folder)
    else:
        shutil.rmtree(folder, ignore_errors=True)


def move_model(source: Path, target: Path) -> None:
    """Under either name, a SavedModel is whole or cannot be loaded."""
    if in_bucket(source):
        from textmill.storage import bucket

        bucket.move_model(source, target)
    else:
        source.rename(target)


@contextlib.contextmanager
def local_copy(folder: Path) -> Iterator[Path]:
    """The folder itself, or a download that lasts as long as the block."""
    if not in_bucket(folder):
        yield folder
        return
    with tempfile.TemporaryDirectory(prefix="textmill-") as scratch:
        copy_tree(folder, Path(scratch, folder.name))
        yield Path(scratch, folder.name)
