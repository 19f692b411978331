"""Starts the worker and relays its events."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from textmill.schemas import events
from textmill.schemas.events import Event
from textmill.schemas.job import Order

Worker = Callable[[Order], Iterator[Event]]


@contextmanager
def started_worker() -> Iterator[Worker]:
    """It imports TFX while it waits for its order. No process of its outlives this block."""
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as pipe:
        process = subprocess.Popen(
            # -P keeps the user's own files, in the current folder, from shadowing modules.
            [sys.executable, "-P", "-m", "textmill.pipeline.worker", str(writing)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[writing],
            start_new_session=True,  # Ctrl-C goes to the caller alone
        )
        os.close(writing)

        def carry_out(order: Order) -> Iterator[Event]:
            assert process.stdin
            process.stdin.write(order.model_dump_json().encode() + b"\n")
            process.stdin.flush()
            return map(events.parse, pipe)

        with process:
            try:
                yield carry_out
            finally:
                with suppress(ProcessLookupError, PermissionError):  # macOS, if all have ended
                    os.killpg(process.pid, signal.SIGKILL)
