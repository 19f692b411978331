"""Text that has left the input: which versions still hold it, and the purge that deletes it."""

from textmill.evaluation.ledger import Ledger
from textmill.schemas.card import ModelCard
from textmill.schemas.summary import RunSummary
from textmill.storage.paths import write_atomically
from textmill.workspace.artifacts import purge_artifacts
from textmill.workspace.formats import readable_cards
from textmill.workspace.housekeeping import clear_traces
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions


def holders(home: Workspace, run_key: str | None) -> list[int]:
    """The versions that hold what the input of that run lacked, or have no ledger to tell by."""
    versions = Versions(home)
    cards = readable_cards(versions.all())
    current = max((n for n, card in cards.items() if card.run_key == run_key), default=None)
    places = [home.ledger(current)] if current else [home.latest_ledger]
    places += [home.ledger(number) for number in reversed(versions.all())]
    if (today := next(filter(None, map(Ledger.load, places)), None)) is None:
        return []

    def holds(number: int) -> bool:
        if current and number in cards and _removals(cards[number]) != _removals(cards[current]):
            return True
        ledger = Ledger.load(home.ledger(number))
        return ledger is None or ledger.holds_text_missing_from(today)

    return [n for n in sorted(versions.all() | versions.damaged()) if n != current and holds(n)]


def _removals(card: ModelCard) -> object:
    """The settings that take text out of a record that is still in the input."""
    return card.cleaning.replace, card.cleaning.mask_secrets, card.masks_otherwise


def begin_purge(home: Workspace) -> None:
    write_atomically(home.start_cold, "a purge keeps nothing of an earlier model")


def purge(home: Workspace, run_key: str, summary: RunSummary) -> None:
    """Once the version of that run is served."""
    versions = Versions(home)
    with versions.exclusively():
        summary.purged = holders(home, run_key)
        versions.delete(summary.purged)
    clear_traces(home)
    summary.not_purged = purge_artifacts(home)
