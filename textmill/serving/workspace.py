"""Where everything in a workspace lives."""

import json
import os
from pathlib import Path

from textmill.schemas.card import FORMAT_VERSION
from textmill.schemas.errors import InputError
from textmill.text.readers import WORKSPACE_MARKER


def read_versioned(path: Path) -> dict:
    """Read a JSON file that carries a format version, and refuse one from a later textmill."""
    try:
        content = json.loads(path.read_bytes())
        found = int(content["format_version"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged. Restore it from a backup.") from None
    if found > FORMAT_VERSION:
        raise InputError(
            f"{path} has format {found}, from a newer textmill. This one reads formats up to "
            f"{FORMAT_VERSION}. Upgrade textmill."
        )
    return content


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of names, would survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_atomically(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.draft")
    draft.write_text(text, encoding="utf-8")
    flush(draft)
    draft.replace(path)


class Workspace:
    def __init__(self, path: str | Path) -> None:
        if "://" in str(path):
            raise InputError(f"The workspace must be a local folder, and {path} is not.")
        self.path = Path(path).expanduser()
        if self.path.is_file():
            raise InputError(f"The workspace {path} is a file. Name a folder with --workspace.")
        self.serving = self.path / "serving"
        self.ledgers = self.path / "ledgers"
        self.pipelines = self.path / "pipelines"
        self.checkpoints = self.path / "checkpoints"
        self.logs = self.path / "logs"
        self.reports = self.path / "reports"
        self.tensorboard = self.path / "tensorboard"
        self.facts = self.path / "report-facts.json"  # what the latest report was drawn from
        self.last_run = self.path / "last-run.json"
        self.last_version = self.path / "last-version"
        self._marker = self.path / WORKSPACE_MARKER
        if self._marker.exists():
            read_versioned(self._marker)

    def create(self) -> None:
        try:
            for folder in (self.serving, self.ledgers, self.pipelines, self.checkpoints, self.logs):
                folder.mkdir(parents=True, exist_ok=True)
            if not self._marker.exists():
                write_atomically(self._marker, json.dumps({"format_version": FORMAT_VERSION}))
        except OSError as error:
            raise InputError(
                f"Cannot write to the workspace {self.path}: {error.strerror}. "
                "Name another with --workspace."
            ) from None
