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
from textmill.storage.client import client
from textmill.storage.filesystem import BucketError, filesystem
from textmill.workarounds.gcs_folders import FolderlessPath

LEASE_MINUTES = 15  # far longer than a push takes


class BucketPath(FolderlessPath):
    __slots__ = ()

    @classmethod
    def _fs_factory(cls, *_: Any, **__: Any) -> Any:
        return client()

    def read_bytes(self) -> bytes:
        """In one request, so that an object which is being replaced is read whole."""
        return bytes(self.fs.cat_file(self.path))

    def unlink(self, missing_ok: bool = False) -> None:
        """A missing object is never an error: a deletion that is sent again finds it gone."""
        with contextlib.suppress(FileNotFoundError):
            self.fs.rm_file(self.path)


register_implementation("gs", BucketPath, clobber=True)  # a subclass works only if registered


def _names(folder: Path) -> list[str]:
    """Of everything below the folder, from a listing that is complete or else raises."""
    store = filesystem(str(folder)) if isinstance(folder, Path) else client()
    start = len(store._strip_protocol(str(folder))) + 1
    return [path[start:] for path in store.find(str(folder))]


def _files(folder: Path) -> list[str]:
    """Their names below the folder, with a SavedModel's graph last."""
    # TensorFlow and the console write an empty object for each folder.
    names = [name for name in _names(folder) if name and not name.endswith("/")]
    return sorted(names, key=lambda name: (name == GRAPH_PATH, name))


def subfolders(folder: Path) -> dict[str, bool]:
    names = {name for name in _names(folder) if "/" in name}
    found = {name.partition("/")[0] for name in names}
    return {name: f"{name}/{GRAPH_PATH}" in names for name in found}


def copy_tree(source: Path, target: Path) -> None:
    store = client()
    if isinstance(source, Path):
        copy = store.put_file
    else:
        copy = store.get_file if isinstance(target, Path) else store.cp_file
    for name in _files(source):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        copy(str(source / name), str(target / name))


def remove_tree(folder: Path) -> None:
    """A SavedModel's graph goes first, so that what is left cannot be loaded."""
    for name in sorted(_names(folder), key=lambda name: name != GRAPH_PATH):
        with contextlib.suppress(FileNotFoundError):
            client().rm_file(f"{folder}/{name}")  # a path would drop a folder marker's last slash


def move_model(source: Path, target: Path) -> None:
    try:
        copy_tree(source, target)
    except BaseException:
        remove_tree(target)
        raise
    remove_tree(source)


def create(path: Path, token: bytes, replacing: int = 0) -> None:
    """Write only if the object is absent, or is still at the generation given.

    A write whose answer was lost is sent again, and is refused because of its own first copy.
    So the token must be one that no other writer has.
    """
    try:
        client().pipe_file(str(path), token, if_generation_match=replacing)
    except (FileExistsError, GenerationMismatchError):
        with contextlib.suppress(FileNotFoundError):
            if path.read_bytes() == token:
                return
        raise BusyError(f"Another run has just taken {path}. Try again when it ends.") from None


def _release(lock: Path, holder: bytes) -> None:
    store = client()
    generation = store.info(str(lock))["generation"]
    if lock.read_bytes() == holder:
        # Sent again without the condition, this would delete the next holder's lock.
        bucket, name, _ = store.split_path(str(lock))
        store.call("DELETE", "b/{}/o/{}", bucket, name, ifGenerationMatch=generation)


@contextlib.contextmanager
def leased(lock: Path) -> Iterator[None]:
    """No kernel frees an object that a killed process made, so this lock runs out."""
    generation, holder = 0, uuid.uuid4().bytes
    with contextlib.suppress(FileNotFoundError):
        held = client().info(str(lock))
        generation = int(held["generation"])
        if time.time() - held["mtime"].timestamp() < 60 * LEASE_MINUTES:
            raise BusyError(
                f"Another push or rollback holds {lock}. Try again when it has ended. If it was "
                f"killed, the lock runs out {LEASE_MINUTES} minutes after it was taken."
            )
    try:
        create(lock, holder, generation)  # it can fail and still have been done
        yield
    finally:
        # A lock that stays runs out, and what was done under it stands.
        with contextlib.suppress(FileNotFoundError, FileExistsError, BucketError):
            _release(lock, holder)
