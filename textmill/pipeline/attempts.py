"""Runs the graph locally, and again where that can mend what went wrong."""

import logging
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from absl import logging as absl_logging
from tfx.orchestration import metadata
from tfx.orchestration.local.local_dag_runner import LocalDagRunner

from textmill.pipeline.graph import METADATA, build_pipeline
from textmill.schemas import events
from textmill.schemas.errors import TextmillError
from textmill.schemas.job import Order
from textmill.storage.paths import remove_tree
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions


class _StepWatcher(logging.Handler):
    """TFX's local runner has no callbacks, but it logs when each component starts and ends."""

    def __init__(self) -> None:
        super().__init__()
        self._started, self._cached = 0.0, False

    def emit(self, record: logging.LogRecord) -> None:
        match record.msg, record.args:
            case "Component %s is running.", (str(step),):
                self._started, self._cached = time.monotonic(), True
                events.emit(events.StepStarted(step=step))
            case "Going to run a new execution: %s", _:
                self._cached = False
            case "Component %s is finished.", (str(step),):
                seconds = time.monotonic() - self._started
                events.emit(events.StepFinished(step=step, seconds=seconds, cached=self._cached))


_WATCHER = _StepWatcher()


def run_graph(order: Order) -> None:
    absl_logging.set_verbosity(absl_logging.INFO)
    absl_logging.get_absl_logger().addHandler(_WATCHER)
    home, store = Workspace(order.job.workspace), order.root / METADATA
    if store.exists() and not _is_sound(store):
        _discard_cache(order.root, f"{store} is damaged")
    cached, number = store.exists(), Versions(home).next_number()
    try:
        _attempt(order)
    except TextmillError:
        raise
    except Exception as error:
        if not cached or Versions(home).next_number() != number:
            raise
        logging.exception("The run failed on cached files.")
        fault = f"The run failed with {type(error).__name__}, and {order.root} may be damaged"
        _discard_cache(order.root, fault)
        _attempt(order)
    if home.start_cold.exists():
        events.note("The gate turned the warm start down. Trying a start from scratch.")
        _attempt(order)


def _attempt(order: Order) -> None:
    if not (order.root / METADATA).exists():
        _create_metadata_store(order.root / METADATA)
    LocalDagRunner().run(build_pipeline(order.job, order.root, order.fingerprint))


def _is_sound(store: Path) -> bool:
    try:
        with closing(sqlite3.connect(store)) as database:
            return database.execute("PRAGMA quick_check").fetchone() == ("ok",)
    except sqlite3.DatabaseError:
        return False


def _discard_cache(root: Path, why: str) -> None:
    events.note(f"{why}. Rebuilding the cache from the input.")
    remove_tree(root)
    root.mkdir(exist_ok=True)


def _create_metadata_store(path: Path) -> None:
    """ML Metadata refuses a half-made store, so this one appears whole or not at all."""
    draft = path.with_suffix(".draft")
    for leftover in path.parent.glob(f"{draft.name}*"):
        leftover.unlink()
    with metadata.Metadata(metadata.sqlite_metadata_connection_config(str(draft))):
        pass
    draft.replace(path)
