"""How a run that was pushed or rejected ends, on every runner."""

from collections.abc import Callable
from pathlib import Path

from textmill.pipeline.removed_text import purge
from textmill.pipeline.reporting import write_report
from textmill.report.data import load_report_data
from textmill.schemas import events
from textmill.schemas.job import Job, run_key
from textmill.schemas.summary import RunSummary
from textmill.workspace.history import record_end
from textmill.workspace.last_run import record_outcome
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions


def conclude(
    job: Job,
    summary: RunSummary,
    fingerprint: str | None,
    log: Path,
    tell: Callable[[events.Event], None],
) -> None:
    """Purge, complete the summary, draw the report, and remember the outcome for that input."""
    home = Workspace(job.workspace)
    key = fingerprint and run_key(fingerprint, job.settings)
    if job.purge and key and summary.status == "pushed":
        purge(home, key, summary)
    summary.version = Versions(home).serving()
    if not summary.records and (corpus := load_report_data(home).corpus):
        summary.describe(corpus)
    summary.report = write_report(job, home, summary, log, tell)
    record_end(home, summary.status, summary.reason, key)
    if key:
        record_outcome(home, key, job.accept, summary)
    if summary.purged is not None:
        home.report_data.unlink(missing_ok=True)  # it has the card of the version before
