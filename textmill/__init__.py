"""Turn a folder of text into a served, versioned model, and keep it fresh.

summary = textmill.run("songs/")
model = textmill.load()
model.generate("I want")
"""

from importlib import import_module
from typing import Any

__all__ = [
    "InputError",
    "TextmillError",
    "evaluate",
    "export",
    "load",
    "mislabels",
    "pipeline",
    "run",
    "status",
]

_HOMES = {
    "run": "textmill.pipeline.local",
    "status": "textmill.pipeline.status",
    "evaluate": "textmill.pipeline.evaluating",
    "export": "textmill.pipeline.exporting",
    "mislabels": "textmill.pipeline.mislabelling",
    "load": "textmill.runtime.model",
    "InputError": "textmill.schemas.errors",
    "TextmillError": "textmill.schemas.errors",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a command pays only for what it needs."""
    if name == "pipeline":
        return import_module("textmill.pipeline")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'textmill' has no attribute {name!r}")
