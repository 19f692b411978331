"""Finds versions that are not as they were pushed, and takes them out of service."""

from collections.abc import Callable
from hashlib import file_digest
from pathlib import Path

from textmill.schemas.card import CARD_PATH, ModelCard
from textmill.schemas.errors import DamagedError
from textmill.workspace.formats import read_card
from textmill.workspace.versions import Versions


def checksums(model: Path) -> dict[str, str]:
    files = sorted(path for path in model.rglob("*") if path.is_file())
    return {str(path)[len(str(model)) + 1 :]: _checksum(path) for path in files}


def _checksum(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return ""


def verify(version: Path) -> ModelCard:
    """Raises DamagedError if a file differs from its checksum."""
    card = read_card(version)
    for name, checksum in card.checksums.items():
        if _checksum(version / name) != checksum:
            raise damaged(version, f"{name} is not as it was written")
    return card


def damaged(version: Path, how: str) -> DamagedError:
    return DamagedError(
        f"{version} is damaged: {how}. Restore it from a backup, or have `textmill run` train "
        "another."
    )


def set_aside_damaged(
    versions: Versions, load: Callable[[Path], object] = lambda path: None
) -> list[str]:
    """Until a sound version is served, or none. Gives a sentence on each.

    `load` tries a version that has no checksums.
    """
    notes = []
    while (number := versions.serving()) and not is_sound(versions, number, load):
        with versions.exclusively():
            versions.set_aside(number)
        notes.append(f"Version {number} is damaged, and was moved to {versions.damaged()[number]}.")
    return notes


def is_sound(
    versions: Versions, number: int, load: Callable[[Path], object] = lambda path: None
) -> bool:
    path = versions.all()[number]
    # With no ledger either, it is someone else's folder, and `read_card` says so.
    if not (path / CARD_PATH).exists() and versions.workspace.ledger(number).exists():
        return False
    try:
        if not verify(path).checksums:
            load(path)
    except DamagedError:
        return False
    return True
