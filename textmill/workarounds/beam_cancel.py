"""Beam leaves a job running on its cluster when the program that sent it is stopped.

`Pipeline.__exit__` sends the job and waits for it, and has no handler for an interruption.
"""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any
from unittest import mock

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_RETRY_SECONDS, _SENDING_SECONDS = 0.1, 15

CANCEL_SECONDS = 25  # Kubernetes kills a pod 30 seconds after its SIGTERM
JOB_IS_OPEN = threading.Event()


def cancelling_jobs() -> AbstractContextManager:
    """Either signal cancels the job, and raises a KeyboardInterrupt whose note says how it went."""
    import apache_beam as beam
    from apache_beam.runners.portability.fn_api_runner.fn_runner import FnApiRunner

    from textmill.workarounds.flink_cancel import flink_canceller

    run_and_wait = beam.Pipeline.__exit__

    def watched(pipeline: Any, *failure: Any) -> None:
        if isinstance(pipeline.runner, FnApiRunner):  # its job ends with this process
            return run_and_wait(pipeline, *failure)
        cancel = flink_canceller(pipeline.options) or (lambda: pipeline.result.cancel())
        with _interruptible_once_sent(pipeline):
            try:
                return run_and_wait(pipeline, *failure)
            except KeyboardInterrupt as interruption:
                if not hasattr(pipeline, "result"):
                    interruption.add_note(
                        "The cluster has not answered. If the Beam job starts, cancel it there."
                    )
                    raise
                try:
                    cancel()
                    interruption.add_note("The Beam job was cancelled.")
                except Exception as error:  # each runner has errors of its own
                    interruption.add_note(
                        f"The Beam job could not be cancelled ({type(error).__name__}). "
                        "Cancel it on its cluster."
                    )
                raise

    return mock.patch.object(beam.Pipeline, "__exit__", watched)


@contextmanager
def _interruptible_once_sent(pipeline: Any) -> Iterator[None]:
    """A job that is on its way has no id to cancel it by, so a signal waits a while."""
    deadline = 0.0

    def interrupt(number: int, _: Any) -> None:
        nonlocal deadline
        deadline = deadline or time.monotonic() + _SENDING_SECONDS
        if not hasattr(pipeline, "result") and time.monotonic() < deadline:
            threading.Timer(_RETRY_SECONDS, signal.pthread_kill, [main, number]).start()
            return
        for each in _SIGNALS:  # systemd signals every process, so a second may follow
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt

    main = threading.main_thread().ident
    heard = _SIGNALS if threading.get_ident() == main else ()
    usual = {number: signal.signal(number, interrupt) for number in heard}
    JOB_IS_OPEN.set()
    try:
        yield
    finally:
        JOB_IS_OPEN.clear()
        for number, handler in usual.items():
            signal.signal(number, handler)
