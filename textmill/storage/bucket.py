"""Cloud Storage, which has no folders, no atomic rename and no file locks."""

import contextlib
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gcsfs.retry import GenerationMismatchError
from upath.registry import register_implementation

from textmill.schemas.card import GRAPH_PATH
from textmill.schemas.errors import BusyError
from textmill.storage.filesystem import GCS, filesystem
from textmill.workarounds.gcs_folders import FolderlessPath

LEASE_MINUTES = 15  # far longer than a push takes


class BucketPath(FolderlessPath):
    __slots__ = ()

    @classmethod
    def _fs_factory(cls, *_: Any, **__: Any) -> Any:
        return filesystem(GCS)


register_implementation("gs", BucketPath, clobber=True)  # a subclass works only if registered


def _files(folder: Path) -> list[str]:
    """Their names below the folder, with a SavedModel's graph last."""
    store = filesystem(str(folder))
    start = len(store._strip_protocol(str(folder))) + 1
    # TensorFlow and the console write an empty object for each folder.
    names = [path[start:] for path in store.find(str(folder)) if not path.endswith("/")]
    return sorted(filter(None, names), key=lambda name: (name == GRAPH_PATH, name))


def copy_tree(source: Path, target: Path) -> None:
    store = filesystem(GCS)
    if isinstance(source, Path):
        copy = store.put_file
    else:
        copy = store.get_file if isinstance(target, Path) else store.cp_file
    for name in _files(source):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        copy(str(source / name), str(target / name))


def remove_tree(folder: Path) -> None:
    (folder / GRAPH_PATH).unlink(missing_ok=True)  # first, so that what is left cannot be loaded
    with contextlib.suppress(FileNotFoundError):
        filesystem(GCS).rm(str(folder), recursive=True)


def move_model(source: Path, target: Path) -> None:
    try:
        copy_tree(source, target)
    except BaseException:
        remove_tree(target)
        raise
    remove_tree(source)


def create(path: Path, content: bytes, replacing: int = 0) -> None:
    """Write only if the object is absent, or is still at the generation given."""
    try:
        filesystem(GCS).pipe_file(str(path), content, if_generation_match=replacing)
    except (FileExistsError, GenerationMismatchError):
        raise BusyError(f"Another run has just taken {path}. Try again when it ends.") from None


@contextlib.contextmanager
def leased(lock: Path) -> Iterator[None]:
    """No kernel frees an object that a killed process made, so this lock runs out."""
    generation, holder = 0, uuid.uuid4().bytes
    with contextlib.suppress(FileNotFoundError):
        held = filesystem(GCS).info(str(lock))
        generation = int(held["generation"])
        if time.time() - held["mtime"].timestamp() < 60 * LEASE_MINUTES:
            raise BusyError(
                f"Another push or rollback holds {lock}. Try again when it has ended. If it was "
                f"killed, the lock runs out {LEASE_MINUTES} minutes after it was taken."
            )
    create(lock, holder, generation)
    try:
        yield
    finally:
        with contextlib.suppress(FileNotFoundError):
            if lock.read_bytes() == holder:
                lock.unlink()
