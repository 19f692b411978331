"""Keeps the GPUs for training, in a process that gives their memory back when it ends."""

import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from logging.handlers import QueueHandler, QueueListener
from typing import Any

from textmill.schemas import events
from textmill.schemas.errors import TextmillError
from textmill.schemas.settings import Settings
from textmill.workarounds import gpu_memory
from textmill.workarounds.slow_imports import import_tfx


def reserve_gpus() -> None:
    """For a process that runs steps of the graph."""
    import tensorflow as tf

    tf.config.list_physical_devices("GPU")  # TensorFlow keeps this list, which opens no GPU
    gpu_memory.hide_gpus()


def hidden_gpus(settings: Settings) -> int:
    """How many GPUs training would use that this process cannot."""
    from textmill.models.device import training_policy

    policy = training_policy(settings)
    return len(policy.devices) if policy.cudnn and gpu_memory.gpus_are_hidden() else 0


def call_on_gpus(gpus: int, function: Callable[..., None], *arguments: Any) -> None:
    """Its events and its error arrive as if it ran here."""
    spawning = multiprocessing.get_context("spawn")
    queue = spawning.Queue()
    relay = QueueListener(queue, *events.LOGGER.handlers)
    relay.start()
    try:
        start = gpu_memory.variables_to_show(gpus), queue
        with ProcessPoolExecutor(1, spawning, _start, start) as pool:
            pool.submit(function, *arguments).result()
    except BrokenProcessPool:
        raise TextmillError("Training was killed, perhaps for lack of memory.") from None
    finally:
        relay.stop()


def _start(variables: dict[str, str], queue: Any) -> None:
    """Before TensorFlow is imported, which is why this module doesn't at its top."""
    os.environ.update(variables)
    events.LOGGER.addHandler(QueueHandler(queue))
    events.LOGGER.propagate = False
    import_tfx()
