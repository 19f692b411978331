"""Where and when a prediction runs, so that long work holds up no short request."""

import asyncio
import os
from collections import defaultdict

import tensorflow as tf
from anyio import CancelScope, CapacityLimiter, to_thread
from starlette.types import Receive

from textmill.serving.parsing import words_to_generate
from textmill.serving.pool import AbandonedError, PooledServable
from textmill.serving.rest import Call, texts_in

# A short call takes some tenths of a second at most, so it need not be stoppable.
_SHORT_ROWS, _SHORT_CHARACTERS, _SHORT_WORDS = 32, 10_000, 300
SHORT_AT_ONCE, LONG_AT_ONCE = 8, 2  # for each signature; they bound memory


def reserve_threads() -> None:
    """Before any op runs. TensorFlow has a thread a core, and `generate` keeps one to its end."""
    threads = (os.cpu_count() or 1) + SHORT_AT_ONCE  # many more would slow every call
    tf.config.threading.set_inter_op_parallelism_threads(threads)


def is_long(call: Call) -> bool:
    texts = texts_in(call.columns)
    return (
        len(texts) > _SHORT_ROWS
        or sum(map(len, texts)) > _SHORT_CHARACTERS
        or words_to_generate(call.columns) > _SHORT_WORDS
    )


class Scheduler:
    """Each signature has a queue for short calls, which run here, and one for the workers."""

    def __init__(self) -> None:
        self._short: dict[str, CapacityLimiter] = defaultdict(
            lambda: CapacityLimiter(SHORT_AT_ONCE)
        )
        self._long: dict[str, CapacityLimiter] = defaultdict(lambda: CapacityLimiter(LONG_AT_ONCE))

    async def predict(self, servable: PooledServable, call: Call, receive: Receive) -> bytes:
        """`receive` is that of a request whose body has been read."""
        gone = asyncio.create_task(_disconnection(receive))
        if is_long(call):
            queues, work = self._long, lambda: servable.pool.predict(call, gone.done)
        else:
            queues, work = self._short, lambda: servable.predict(call)
        try:
            with CancelScope() as waiting:  # anyio cancels the wait for a thread, never the thread
                gone.add_done_callback(lambda _: waiting.cancel())
                return await to_thread.run_sync(work, limiter=queues[call.signature])
            raise AbandonedError
        finally:
            gone.cancel()  # which stops a worker too, if the server is shutting down


async def _disconnection(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
