"""TensorFlow and TFX import optional libraries that textmill never has them use.

Hiding those, and collecting garbage seldom, halves the time that a command takes to start.
"""

import gc
import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_UNUSED_IN_TRAINING = ("matplotlib", "scipy.signal", "sklearn")


@contextmanager
def _hiding(*names: str) -> Iterator[None]:
    """Importing one of these raises ImportError, unless it is loaded already."""
    hidden = [name for name in names if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]


def import_tensorflow() -> None:
    """For using a model, which takes no Keras. A later `import keras` finds it whole."""
    if "tensorflow" not in sys.modules:
        with _hiding("keras.src.optimizers"):  # through which TensorFlow would load all of it
            importlib.import_module("tensorflow")


def import_tfx() -> None:
    """Only for a process of textmill's own, since Keras remembers what it missed."""
    collect_seldom()
    with _hiding(*_UNUSED_IN_TRAINING):
        importlib.import_module("tfx.components")
    gc.freeze()


def collect_seldom() -> None:
    """By default, Python keeps rescanning these libraries' millions of objects for garbage."""
    gc.set_threshold(100_000)
