"""`status`, `versions` and `rollback`."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, Any

from typer import Argument

from textmill.cli import options
from textmill.cli.output import show, show_json, show_table, tell
from textmill.pipeline.config import flatten
from textmill.schemas.card import ModelCard
from textmill.schemas.settings import Settings
from textmill.workspace.damage import verify
from textmill.workspace.formats import readable_cards
from textmill.workspace.layout import Workspace
from textmill.workspace.lock import locked
from textmill.workspace.versions import Versions


def status(workspace: options.Workspace = options.WORKSPACE, as_json: options.Json = False) -> None:
    """Show what is served, and how the last run ended."""
    from textmill.pipeline.status import status as read_status

    found = read_status(workspace)
    if as_json:
        return show_json(found.model_dump(mode="json"))
    served = f"version {found.serving}{_at(', pushed', found.pushed_at)}"
    rows = [("Serving", served if found.serving else "nothing")]
    if last := found.last_run:
        rows.append(("Last run", f"{last.status}{_at(' at', last.ended_at)}. {last.reason}"))
    if found.rejected_in_a_row:
        rows.append(("Rejected in a row", str(found.rejected_in_a_row)))
    for title, numbers, advice in (
        ("Rolled back", found.held_back, "Runs push nothing until one has --accept."),
        ("Damaged", found.damaged, "A run moves a served one out of service."),
        ("Removed text", found.holds_removed_text, "`textmill run --purge` deletes it."),
    ):
        if numbers:
            listed = f"version{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"
            rows.append((title, f"{listed}. {advice}"))
    return show_table(rows)


def _at(lead: str, time: datetime | None) -> str:
    return f"{lead} {time.astimezone():%Y-%m-%d %H:%M}" if time else ""


def versions(
    workspace: options.Workspace = options.WORKSPACE, as_json: options.Json = False
) -> None:
    """List the versions, with their data, settings and metrics."""
    found = Versions(Workspace(workspace))
    states = dict.fromkeys(found.live(), "kept") | dict.fromkeys(found.withdrawn(), "withdrawn")
    if serving := found.serving():
        states[serving] = "serving"
    cards = readable_cards(found.all())
    for number in sorted((found.all() | found.damaged()).keys() - cards):
        tell(f"Version {number} is damaged, and is not listed.", "yellow")
    if as_json:
        listed = [card.model_dump(mode="json") | {"state": states[n]} for n, card in cards.items()]
        show_json({"serving": serving, "versions": listed})
    elif cards:
        rows = (tuple(_row(card, states[number])) for number, card in cards.items())
        show_table(rows, "Version", "Created", "Data", "Settings", "Test")
    else:
        show(f"There are no versions in {workspace}. `textmill run INPUT` makes the first.")


def rollback(
    version: Annotated[int | None, Argument(help="Default: the one before the served.")] = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Serve another version, and hold it there until a run with --accept."""
    home = Workspace(workspace)
    found = Versions(home)
    found.served_path()
    home.require_writable()
    with locked(home), found.exclusively():
        serving, withdrawn = found.roll_back(version, verify), found.held_back()
    if as_json:
        return show_json({"serving": serving, "withdrawn": withdrawn})
    show(f"Version {serving} is now served.", "bold")
    if withdrawn:
        show(
            f"Runs push nothing until one has --accept. To undo: textmill rollback {withdrawn[-1]}"
        )
    return None


def _row(card: ModelCard, state: str) -> Iterator[Any]:
    defaults = dict(flatten(Settings().model_dump(mode="json")))
    changed = [(key, value) for key, value in flatten(card.settings) if value != defaults.get(key)]
    start = "warm" if card.training.warm_start else "cold"
    yield f"{card.version} {state}"
    yield f"{card.created.astimezone():%Y-%m-%d %H:%M}"
    yield f"{card.corpus.records['train']:,} records ({card.corpus.fingerprint[:8]}), {start} start"
    yield " ".join(f"{key}={value}" for key, value in changed) or "defaults"
    yield card.task_spec.describe(card.metrics)
