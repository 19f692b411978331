"""How the last run ended, however it ended, for `textmill status`."""

from contextlib import suppress
from datetime import UTC, datetime

from pydantic import BaseModel, ValidationError

from textmill.schemas.status import Outcome, RunEnd
from textmill.storage.paths import write_atomically
from textmill.workspace.last_run import last_outcome
from textmill.workspace.layout import Workspace


class History(BaseModel):
    last_run: RunEnd | None = None
    rejected_in_a_row: int = 0
    run_key: str | None = None
    """Of the last run that came to a verdict, unless another has started since."""


def read_history(home: Workspace) -> History:
    with suppress(FileNotFoundError, ValidationError):
        return History.model_validate_json(home.status.read_bytes())
    if summary := last_outcome(home):  # all that a workspace of format 1 has
        ended = datetime.fromtimestamp(int(home.last_run.stat().st_mtime), UTC)
        last = RunEnd(status=summary.status, reason=summary.reason, ended_at=ended)
        return History(last_run=last, rejected_in_a_row=int(summary.status == "rejected"))
    return History()


def record_start(home: Workspace) -> None:
    history, reason = read_history(home), "It is still running, or it was interrupted."
    history.last_run = RunEnd(status="unfinished", reason=reason, ended_at=None)
    history.run_key = None
    _write(home, history)


def record_end(home: Workspace, status: Outcome, reason: str, key: str | None = None) -> None:
    history = read_history(home)
    ended = datetime.now(UTC).replace(microsecond=0)
    history.last_run = RunEnd(status=status, reason=reason, ended_at=ended)
    history.run_key = key or history.run_key
    if status == "rejected":
        history.rejected_in_a_row += 1
    elif status in ("pushed", "unchanged"):
        history.rejected_in_a_row = 0
    _write(home, history)


def _write(home: Workspace, history: History) -> None:
    with suppress(OSError):  # a full disk must not hide how the run ended
        write_atomically(home.status, history.model_dump_json())
