"""TensorFlow and TFX import libraries that textmill never has them use.

Hiding those, and collecting garbage seldom, halves the time that a command takes to start.
"""

import gc
import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from textmill.workarounds.beam_overhead import avoid_repeated_work

_OPTIONAL = (
    *("matplotlib", "scipy.ndimage", "scipy.signal", "sklearn", "tensorflow_text"),
    *("apache_beam.io.gcp.bigquery", "pymongo", "tfx.components.infra_validator"),
)
# TFMA insists on these, for its notebook widgets, ROUGE and confidence intervals.
_UNCALLED = (
    *("tensorflow_model_analysis.notebook.jupyter.renderer", "nltk", "rouge_score"),
    "scipy.stats",
)


@contextmanager
def _replacing(names: tuple[str, ...], stand_in: object) -> Iterator[None]:
    """Unless they are loaded already. Importing what `None` stands in for raises ImportError."""
    replaced = [name for name in names if name not in sys.modules]
    sys.modules.update(dict.fromkeys(replaced, stand_in))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in replaced:
            del sys.modules[name]


def import_tensorflow() -> None:
    """For using a model, which takes no Keras. A later `import keras` finds it whole."""
    if "tensorflow" not in sys.modules:
        with _replacing(("keras.src.optimizers",), None):  # through which it would load all Keras
            importlib.import_module("tensorflow")


def import_tfx() -> None:
    """Only for a process of textmill's own, since these libraries remember what they missed."""
    from unittest.mock import MagicMock

    collect_seldom()
    with _replacing(_OPTIONAL, None), _replacing(_UNCALLED, MagicMock()):
        importlib.import_module("tfx.components")
    avoid_repeated_work()
    gc.freeze()


def collect_seldom() -> None:
    """By default, Python keeps rescanning these libraries' millions of objects for garbage."""
    gc.set_threshold(100_000)
