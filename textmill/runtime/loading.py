"""Loads a SavedModel once for all the steps of a run, since each load takes seconds."""

from collections.abc import Iterable
from functools import lru_cache
from importlib import import_module

import tensorflow as tf


def load_shared(path: str, libraries: Iterable[str]) -> tf.Module:
    """`libraries` are the modules whose ops it holds."""
    for library in libraries:
        import_module(library)
    return _load(path, tf.io.gfile.stat(f"{path}/saved_model.pb").mtime_nsec)


@lru_cache(maxsize=2)  # the candidate and the served model
def _load(path: str, written: int) -> tf.Module:
    return tf.saved_model.load(path)
