"""Keeps the served version loaded through pushes and rollbacks."""

import gc
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from textmill.schemas.card import GRAPH_PATH
from textmill.schemas.errors import InputError
from textmill.serving.pool import PooledServable
from textmill.storage.filesystem import BucketError, explained
from textmill.storage.paths import in_bucket
from textmill.workspace.versions import Versions

_POLL_SECONDS, _POLL_SECONDS_IN_BUCKET = 0.5, 5  # each request to a bucket is billed
RETRY_SECONDS = 30


class Follower:
    """`current` changes only once its successor is loaded and warm, so no request finds a gap."""

    def __init__(self, versions: Versions, notify: Callable[[str], None]) -> None:
        self._versions = versions
        self.notify = notify
        self._seen, self._retry_at = self._look(), math.inf
        self.current = self._load()
        self.earlier: frozenset[int] = frozenset()  # the versions that it has stopped serving

    def refresh(self) -> None:
        """A version that fails to load is tried again when its files change, or after a while."""
        found = self._look()
        changed, self._seen = found != self._seen, found
        if not changed and time.monotonic() < self._retry_at:
            return
        self._retry_at = math.inf
        try:
            loaded = self._load()
        except InputError as error:
            self._retry_at = time.monotonic() + RETRY_SECONDS
            if changed:
                self.notify(f"Still serving version {self.current.version}. {error}")
        else:
            self.earlier |= {self.current.version}
            self.current = loaded
            self.notify(f"Now serving version {self.current.version}.")
            gc.collect()  # a model's weights hang in reference cycles

    @contextmanager
    def following(self) -> Iterator[None]:
        stop = threading.Event()
        seconds = _POLL_SECONDS_IN_BUCKET if self._versions.workspace.in_bucket else _POLL_SECONDS

        def poll() -> None:
            while not stop.wait(seconds):
                self.refresh()

        thread = threading.Thread(target=poll, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def _look(self) -> dict[str, float]:
        """More than the number, since a workspace that is made anew starts again at 1."""
        try:
            with explained("The workspace"):
                path = self._versions.served_path()
                if in_bucket(path):
                    return {str(path): (path / GRAPH_PATH).stat().st_mtime}
                return {str(file): file.stat().st_ctime_ns for file in [path, *path.rglob("*")]}
        except InputError:
            return {}

    def _load(self) -> PooledServable:
        try:
            return PooledServable(self._versions.served_path())
        except InputError:
            raise
        except BucketError as error:  # no cause for a rollback
            raise InputError(str(error)) from error
        except Exception as error:  # damaged files fail in TensorFlow in a dozen ways
            cause = f"{type(error).__name__}: {error}".splitlines()[0]
            raise InputError(
                f"The newest version cannot be loaded ({cause:.200}). "
                "Restore its folder, or run `textmill rollback`."
            ) from error
