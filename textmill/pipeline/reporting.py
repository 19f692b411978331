"""Draws a finished run's report. Whatever goes wrong here, the run's outcome stands."""

import contextlib
import importlib
import logging
import traceback
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from textmill.report.data import load_report_data
from textmill.schemas import events
from textmill.schemas.job import Job
from textmill.schemas.report import Report
from textmill.schemas.summary import RunSummary
from textmill.storage.paths import write_atomically
from textmill.workspace.formats import readable_cards
from textmill.workspace.layout import Workspace
from textmill.workspace.reports import report_name
from textmill.workspace.versions import Versions


def load_plotting() -> None:
    """Call it while the worker starts, when the time costs nothing."""
    # With no handler, its remarks on fonts and a read-only home folder would reach the terminal.
    logging.getLogger("matplotlib").addHandler(logging.NullHandler())
    with contextlib.suppress(Exception):  # `write_report` meets the same fault, and tells of it
        importlib.import_module("textmill.report.page")


def write_report(
    job: Job, home: Workspace, summary: RunSummary, log: Path, tell: Callable[[events.Event], None]
) -> str | None:
    try:
        from textmill.report.page import render

        report = Report(
            created=datetime.now().astimezone(),
            inputs=job.inputs,
            settings=job.settings,
            summary=summary,
            data=load_report_data(home),
            versions=[*readable_cards(Versions(home).all()).values()],
            accept=job.accept,
            workspace=job.workspace,
        )
        path = home.reports / report_name(log.stem, summary)
        home.reports.mkdir(exist_ok=True)
        write_atomically(path, render(report))
    except Exception as error:
        with contextlib.suppress(OSError), log.open("a", errors="replace") as file:
            traceback.print_exc(file=file)
        tell(events.Note(text=f"No report was written ({type(error).__name__}). The log is {log}"))
        return None
    return str(path)
