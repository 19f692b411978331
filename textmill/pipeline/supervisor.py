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
from textmill.workarounds.beam_cancel import CANCEL_SECONDS
from textmill.workarounds.gpu_memory import environment_with_gpus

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
            env=environment_with_gpus(),
            pass_fds=[writing],
            start_new_session=True,  # Ctrl-C goes to the caller alone
        )
        os.close(writing)
        patience = 0

        def carry_out(order: Order) -> Iterator[Event]:
            nonlocal patience
            patience = CANCEL_SECONDS
            assert process.stdin
            process.stdin.write(order.model_dump_json().encode() + b"\n")
            process.stdin.flush()
            return map(events.parse, pipe)

        with process:
            try:
                yield carry_out
            except KeyboardInterrupt as interruption:
                _stop(process, patience)
                with suppress(ValueError):  # a line that was cut off
                    for event in map(events.parse, pipe):
                        if isinstance(event, events.Failed):  # how cancelling a Beam job went
                            interruption.add_note(event.message)
                raise
            finally:
                _stop(process, patience)


def _stop(process: subprocess.Popen, seconds: float) -> None:
    """It ends when its input does: at once, unless it has a job on a cluster to cancel first."""
    assert process.stdin
    try:
        with suppress(subprocess.TimeoutExpired, BrokenPipeError):
            process.stdin.close()
            process.wait(seconds)
    finally:
        with suppress(ProcessLookupError, PermissionError):  # macOS, if all have ended
            os.killpg(process.pid, signal.SIGKILL)
