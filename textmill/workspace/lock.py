"""One writer at a time in a workspace."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from textmill.schemas.errors import BusyError
from textmill.workspace.layout import Workspace


@contextmanager
def locked(workspace: Workspace) -> Iterator[None]:
    """The kernel holds the lock, so it ends with a killed run."""
    if workspace.in_bucket:  # there the platform keeps runs apart, and `changing` guards pushes
        yield
        return
    with workspace.run_lock.open("a") as file:  # NFS locks only a file open for writing
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BusyError(
                f"Another run holds the workspace {workspace.path}. Try again when it has ended."
            ) from None
        yield


@contextmanager
def changing(workspace: Workspace) -> Iterator[None]:
    """Held for the moment of a push or rollback, since no process spans a run on a platform."""
    if workspace.in_bucket:
        from textmill.storage.bucket import leased

        with leased(workspace.push_lock):
            yield
    else:
        with workspace.push_lock.open("a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
