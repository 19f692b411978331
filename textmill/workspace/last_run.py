"""Remembers how runs ended, so that none repeats an earlier one."""

from pydantic import BaseModel, ValidationError

from textmill.schemas.summary import RunSummary
from textmill.storage.paths import write_atomically
from textmill.workspace.formats import read_card
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions


class _LastRun(BaseModel):
    run_key: str
    accept: bool
    held_back: list[int]
    summary: RunSummary


def record_outcome(home: Workspace, key: str, accept: bool, summary: RunSummary) -> None:
    held_back = Versions(home).held_back()
    record = _LastRun(run_key=key, accept=accept, held_back=held_back, summary=summary)
    write_atomically(home.last_run, record.model_dump_json())


def known_outcome(home: Workspace, key: str, accept: bool) -> RunSummary | None:
    """The summary of a run that would only repeat an earlier one."""
    versions = Versions(home)
    served, held_back = versions.served_card(), versions.held_back()
    if served and not (held_back and accept):
        if served.run_key == key:
            return RunSummary.of(served, "unchanged", "The input and settings have not changed.")
        if held_back and read_card(versions.withdrawn()[held_back[-1]]).run_key == key:
            reason = f"Nothing has changed since version {held_back[-1]}, which stays rolled back."
            return RunSummary.of(served, "unchanged", reason)
    try:
        last = _LastRun.model_validate_json(home.last_run.read_bytes())
    except (FileNotFoundError, ValidationError):  # it only saves work
        return None
    same_state = (last.summary.version, last.held_back) == (versions.serving(), held_back)
    if last.run_key == key and same_state and last.accept >= accept:
        again = "" if held_back else " Nothing has changed since then; --force runs it again."
        reason = last.summary.reason + again
        if last.summary.status == "rejected":
            return last.summary.model_copy(update={"reason": reason, "seconds": {}, "cached": []})
    return None
