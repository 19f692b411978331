"""Worker processes for long predictions.

Nothing interrupts a compiled loop or an LSTM op in a thread, but a process can be killed.
"""

import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from queue import Empty, SimpleQueue

from textmill.schemas.errors import TextmillError
from textmill.serving.rest import Call, Servable
from textmill.storage.paths import local_copy
from textmill.workspace.formats import read_card

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 0.5  # a new worker takes seconds to start, so work that is nearly done may end


class AbandonedError(Exception):
    """The client left before its answer."""


class _Worker:
    """The server's end of `textmill.serving.worker`."""

    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                # -P keeps the user's own files, in the current folder, from shadowing modules.
                [sys.executable, "-P", "-m", "textmill.serving.worker", str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=0,  # Ctrl-C goes to the server alone
            )
        self.kill = weakref.finalize(self, _kill, self._process)
        self.kill.atexit = False  # it ends with the server by itself, and removes its files first

    def has_died(self) -> bool:
        return self._process.poll() is not None

    def ask(self, message: object, gone: Callable[[], bool] = lambda: False) -> bytes:
        deadline = time.monotonic() + _GRACE_SECONDS
        try:
            self._connection.send(message)
            while not self._connection.poll(_POLL_SECONDS):
                if gone() and time.monotonic() > deadline:
                    raise AbandonedError
            reply = self._connection.recv()
        except (EOFError, OSError):
            status = self._process.wait()
            raise TextmillError(
                f"A worker ended with status {status}. Is the machine short of memory?"
            ) from None
        if isinstance(reply, Exception):
            raise reply
        return reply


def _kill(process: subprocess.Popen) -> None:
    with process:
        process.kill()


class Pool:
    """Grows to a worker for each caller. The workers end when it is garbage."""

    def __init__(self, folder: Path) -> None:
        # A worker may start after a rollback has moved the folder, or a run has replaced it.
        self._files = {
            file.relative_to(folder.parent): file.read_bytes()
            for file in folder.rglob("*")
            if file.is_file()
        }
        self._idle: SimpleQueue[_Worker | Exception] = SimpleQueue()
        self._lock = threading.Lock()
        self._spare = 0  # idle or starting, less those that callers wait for

    def start(self) -> None:
        """Begin to load a worker before a request needs it."""
        with self._lock:
            self._ensure_spare()

    def predict(self, call: Call, gone: Callable[[], bool]) -> bytes:
        worker = self._take(gone)
        try:
            answer = worker.ask(call, gone)
        except Exception:
            worker.kill()
            raise
        self._put(worker)
        return answer

    def _ensure_spare(self) -> None:
        if not self._spare:
            threading.Thread(target=self._load_worker, daemon=True).start()
            self._spare = 1

    def _load_worker(self) -> None:
        try:
            worker = _Worker()
            worker.ask(self._files)
        except Exception as error:
            self._idle.put(error)
        else:
            self._idle.put(worker)

    def _take(self, gone: Callable[[], bool]) -> _Worker:
        """Whichever is free first: one that starts now, or one that ends its work."""
        with self._lock:
            self._ensure_spare()
            self._spare -= 1
        while not gone():
            with suppress(Empty):
                found = self._idle.get(timeout=_POLL_SECONDS)
                if isinstance(found, Exception):
                    raise found
                return self._take(gone) if found.has_died() else found
        with self._lock:
            self._spare += 1
        raise AbandonedError

    def _put(self, worker: _Worker) -> None:
        with self._lock:
            self._spare += 1
            self._idle.put(worker)


class PooledServable(Servable):
    """A version that is loaded and warm here, with workers of its own."""

    def __init__(self, path: Path) -> None:
        read_card(path)  # so that an error names the version, and not a download of it
        with local_copy(path) as folder:
            super().__init__(folder)
            self.pool = Pool(folder)
        self.warm_up()
        self.pool.start()  # a rollback does not wait for it
