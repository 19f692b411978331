"""`textmill.run` with its worker's job done in this process, which so imports TFX only once."""

import logging
import sys
from contextlib import nullcontext
from unittest.mock import patch

from textmill.pipeline import local
from textmill.schemas import events
from textmill.schemas.errors import TextmillError
from textmill.workarounds.slow_imports import import_tfx


class _Listener(logging.Handler):
    def __init__(self):
        super().__init__()
        self.heard = []

    def emit(self, record):
        self.heard.append(events.parse(record.getMessage()))


def _carry_out(order):
    from textmill.pipeline.attempts import run_graph

    listener = _Listener()
    with patch.multiple(events.LOGGER, handlers=[listener], propagate=False):
        try:
            run_graph(order)
        except TextmillError as error:
            events.emit(events.event_of(error))
    return listener.heard


def run(*arguments, **options):
    if "tfx.components" not in sys.modules:
        import_tfx()
    with patch.object(local, "started_worker", lambda: nullcontext(_carry_out)):
        return local.run(*arguments, **options)
