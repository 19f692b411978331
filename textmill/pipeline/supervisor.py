"""Starts the worker and relays its events."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import TypeAdapter

from textmill.schemas.events import Event
from textmill.schemas.job import Job

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)


@contextmanager
def worker_events(job: Job, root: Path, log: Path) -> Iterator[Iterator[Event]]:
    """Neither the worker nor any process that it starts outlives this block."""
    if job.settings.beam.engine != "local":
        root = root.absolute()  # Beam's workers then have a current folder of their own
    reading, writing = os.pipe()
    with log.open("ab") as output, os.fdopen(reading, "rb") as pipe:
        worker = subprocess.Popen(
            # -P keeps the user's own files, in the current folder, from shadowing modules.
            [sys.executable, "-P", "-m", "textmill.pipeline.worker", str(writing), str(root)],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            pass_fds=[writing],
            start_new_session=True,  # Ctrl-C goes to the caller alone
        )
        os.close(writing)
        with worker:
            try:
                assert worker.stdin
                worker.stdin.write(job.model_dump_json().encode() + b"\n")
                worker.stdin.flush()
                yield map(_EVENT.validate_json, pipe)
            finally:
                with suppress(ProcessLookupError, PermissionError):  # macOS, if all have ended
                    os.killpg(worker.pid, signal.SIGKILL)
