"""What the steps leave in the workspace for the report, which is drawn when the run has ended."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from textmill.schemas.report import ReportData
from textmill.storage.paths import write_atomically
from textmill.workspace.layout import Workspace


@contextmanager
def report_only() -> Iterator[None]:
    """For work that only the report needs, which is not worth a run."""
    try:
        yield
    except Exception:
        logging.exception("The report will lack a part.")


def save_report_data(home: Workspace, data: ReportData) -> None:
    write_atomically(home.report_data, data.model_dump_json())


def load_report_data(home: Workspace) -> ReportData:
    file = home.report_data
    return ReportData.model_validate_json(file.read_bytes()) if file.exists() else ReportData()
