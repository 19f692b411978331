"""Text that has left the input: which versions still hold it, and the purge that deletes it."""

from contextlib import suppress

from textmill.evaluation.ledger import Ledger
from textmill.schemas.errors import InputError
from textmill.workspace.formats import read_card
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions


def holders(home: Workspace, run_key: str | None) -> list[int]:
    """The versions that hold what the input of that run lacked, or have no ledger to tell by."""
    versions = Versions(home)
    current = _version_of(versions, run_key)
    places = [home.ledger(current)] if current else [home.latest_ledger]
    places += [home.ledger(number) for number in reversed(versions.all())]
    if (today := next(filter(None, map(Ledger.load, places)), None)) is None:
        return []

    def holds(number: int) -> bool:
        ledger = Ledger.load(home.ledger(number))
        return ledger is None or ledger.holds_text_missing_from(today)

    return [n for n in sorted(versions.all() | versions.damaged()) if n != current and holds(n)]


def _version_of(versions: Versions, run_key: str | None) -> int | None:
    for number, path in reversed(versions.all().items()):
        with suppress(InputError):
            if read_card(path).run_key == run_key:
                return number
    return None


def delete_holders(home: Workspace, run_key: str) -> list[int]:
    versions = Versions(home)
    with versions.exclusively():
        numbers = holders(home, run_key)
        versions.delete(numbers)
    return numbers
