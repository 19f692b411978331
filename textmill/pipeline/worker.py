"""The process in which TFX runs.

A process of its own keeps TensorFlow's noise, threads and environment variables away from the
caller. It reads its order from standard input, writes events to a pipe, and logs everything else.
"""

import errno
import logging
import os
import signal
import sys
import threading
import time
from concurrent.futures import Future

from textmill.schemas import events
from textmill.schemas.errors import TextmillError
from textmill.schemas.job import Order
from textmill.workarounds.beam_cancel import CANCEL_SECONDS, JOB_IS_OPEN, cancelling_jobs
from textmill.workarounds.slow_imports import import_tfx


def _run(order: Future[Order]) -> None:
    started = time.monotonic()
    events.emit(events.StepStarted(step="start"))
    import_tfx()
    from textmill.models.device import training_policy
    from textmill.models.gpu_process import reserve_gpus
    from textmill.pipeline.attempts import run_graph

    reserve_gpus()
    training_policy(order.result().job.settings)  # tells of a missing GPU before the data steps
    events.emit(events.StepFinished(step="start", seconds=time.monotonic() - started))
    with cancelling_jobs():
        run_graph(order.result())


def _attend_to_caller(order: Future[Order]) -> None:
    try:
        given = Order.model_validate_json(sys.stdin.buffer.readline())
        with given.log.open("ab") as log:
            for stream in (sys.stdout, sys.stderr):
                os.dup2(log.fileno(), stream.fileno())
        order.set_result(given)
        os.read(0, 1)  # returns when the caller's end of the pipe closes, however the caller died
        if JOB_IS_OPEN.is_set():
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
            time.sleep(CANCEL_SECONDS)
    finally:
        _end_all()


def _end_all() -> None:
    os.killpg(os.getpid(), signal.SIGKILL)  # with Beam's workers and job server


def _describe(error: Exception) -> str:
    if os.strerror(errno.ENOSPC) in str(error):
        return "The disk is full. Free some space and run again."
    return f"The run failed with {type(error).__name__}."


def main(events_descriptor: str) -> None:
    order: Future[Order] = Future()
    threading.Thread(target=_attend_to_caller, args=[order], daemon=True).start()
    pipe = os.fdopen(int(events_descriptor), "w", encoding="utf-8")
    events.LOGGER.addHandler(logging.StreamHandler(pipe))
    events.LOGGER.propagate = False
    try:
        _run(order)
    except TextmillError as error:
        events.emit(events.event_of(error))
    except KeyboardInterrupt as interruption:
        notes = " ".join(getattr(interruption, "__notes__", []))
        events.emit(events.Failed(exit_code=1, message=notes or "The run was stopped."))
        _end_all()
    except Exception as error:
        order.result()  # there is no log before it
        logging.exception("The run failed.")
        events.emit(events.Failed(exit_code=1, message=_describe(error)))
    sys.stdout.flush()
    os._exit(0)  # unloading TensorFlow takes seconds and saves nothing


if __name__ == "__main__":
    main(*sys.argv[1:])
