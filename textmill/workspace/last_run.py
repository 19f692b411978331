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


def last_outcome(home: Workspace) -> RunSummary | None:
    last = _read(home)
    return last.summary if last else None


def _read(home: Workspace) -> _LastRun | None:
    try:
        return _LastRun.model_validate_json(home.last_run.read_bytes())
    except (FileNotFoundError, ValidationError):  # it only saves work
        return None


def rollback_hold(versions: Versions, accept: bool) -> str | None:
    """Why nothing may be pushed."""
    if accept or not (withdrawn := versions.held_back()):
        return None
    return (
        f"Version {withdrawn[-1]} was rolled back, and that holds until a person lifts it. "
        "Run with --accept to push a new version."
    )


def known_outcome(home: Workspace, key: str, accept: bool, force: bool) -> RunSummary | None:
    """The summary of a run whose end is known before it starts."""
    versions = Versions(home)
    if not (force or home.start_cold.exists()) and (same := _repeated(versions, key, accept)):
        return same
    if hold := rollback_hold(versions, accept):
        return RunSummary(status="rejected", reason=hold, version=versions.serving())
    return None


def _repeated(versions: Versions, key: str, accept: bool) -> RunSummary | None:
    served, held_back = versions.served_card(), versions.held_back()
    if served and not (held_back and accept):
        if served.run_key == key:
            return RunSummary.of(served, "unchanged", "The input and settings have not changed.")
        if held_back and read_card(versions.withdrawn()[held_back[-1]]).run_key == key:
            reason = f"Nothing has changed since version {held_back[-1]}, which stays rolled back."
            return RunSummary.of(served, "unchanged", reason)
    if (last := _read(versions.workspace)) is None:
        return None
    same_state = (last.summary.version, last.held_back) == (versions.serving(), held_back)
    if last.run_key == key and same_state and last.accept >= accept:
        reason = f"{last.summary.reason} Nothing has changed since then; --force runs it again."
        if last.summary.status == "rejected" and not rollback_hold(versions, accept):
            return last.summary.model_copy(update={"reason": reason, "seconds": {}, "cached": []})
    return None
