"""`textmill.run` and the command, all in this process, which so imports TFX only once."""

import json
import logging
import sys
from contextlib import chdir, nullcontext
from unittest.mock import patch

from typer.testing import CliRunner

from textmill.cli import app
from textmill.pipeline import local
from textmill.schemas import events
from textmill.schemas.errors import TextmillError
from textmill.workarounds.beam_overhead import avoid_repeated_work
from textmill.workarounds.slow_imports import import_tfx


class _Listener(logging.Handler):
    def __init__(self):
        super().__init__()
        self.heard = []

    def emit(self, record):
        self.heard.append(events.parse(record.getMessage()))


def _carry_out(order):
    if "tfx.components" not in sys.modules:
        import_tfx()
    avoid_repeated_work()
    from textmill.pipeline.attempts import run_graph

    listener = _Listener()
    with (
        patch.multiple(events.LOGGER, handlers=[listener], propagate=False),
        patch("textmill.tasks.next_word.task._TYPED_WORDS", 50),  # the figure decides nothing
    ):
        try:
            run_graph(order)
        except TextmillError as error:
            events.emit(events.event_of(error))
    return listener.heard


_without_a_worker = patch.object(local, "started_worker", lambda: nullcontext(_carry_out))
run = _without_a_worker(local.run)


@_without_a_worker
def textmill(*arguments, expect=0, cwd="."):
    with chdir(cwd):
        done = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == expect, done.output
    return done


def textmill_json(*arguments, **options):
    return json.loads(textmill(*arguments, "--json", **options).stdout)
