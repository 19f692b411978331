"""Where everything in a workspace lives."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from textmill.corpus.listing import WORKSPACE_MARKER
from textmill.schemas.card import FORMAT_VERSION
from textmill.schemas.errors import DamagedError, InputError
from textmill.storage.filesystem import explained
from textmill.storage.paths import in_bucket, subfolders, to_path, write_atomically
from textmill.workspace.formats import read_versioned


def refuse_wildcards(path: str) -> None:
    if re.search(r"[*?\[\\]", path):  # TFX and TensorFlow read their paths as globs
        raise InputError(f"A workspace's path cannot hold * ? [ or \\, and {path} does.")


def _why_read_only(path: Path) -> str:
    if (owner := path.stat().st_uid) == os.geteuid():
        return f"{path} is read-only"
    return (
        f"{path} belongs to user {owner} and is read-only for user {os.geteuid()}. Change its "
        "owner, which Kubernetes's fsGroup does not do on most shared volumes"
    )


class Workspace:
    def __init__(self, path: str | Path) -> None:
        self.path = to_path(path).expanduser()
        self.in_bucket = in_bucket(self.path)
        self.serving = self.path / "serving"
        self.ledgers = self.path / "ledgers"
        self.pipelines = self.path / "pipelines"
        self.entry_cache = self.path / "entries.sqlite"
        self.beam = self.path / "beam"  # Dataflow's temporary files
        self.checkpoints = self.path / "checkpoints"
        self.logs = self.path / "logs"
        self.reports = self.path / "reports"
        self.tensorboard = self.path / "tensorboard"
        self.report_data = self.path / "report-facts.json"  # of the latest report
        self.last_run = self.path / "last-run.json"
        self.last_input = self.path / "last-input.json"
        self.artifact_list = self.path / "artifacts.txt"  # where platforms keep those of runs
        self.status = self.path / "status.json"
        self.latest_ledger = self.ledgers / "latest"  # of the input that was read last
        self.start_cold = self.path / "start-cold"  # why the next candidate must, while it exists
        self.last_version = self.path / "last-version"
        self.run_lock = self.path / "run.lock"
        self.push_lock = self.path / "push.lock"
        self._marker = self.path / WORKSPACE_MARKER
        with explained(str(path)):
            if not self.in_bucket and self.path.is_file():
                raise InputError(f"The workspace {path} is a file. Name a folder with --workspace.")
            self._marked = False
            with suppress(FileNotFoundError, DamagedError):  # each card gives its format too
                self._marked = bool(read_versioned(self._marker))
            if self.in_bucket and not self._marked:
                subfolders(self.serving)  # only a listing tells that the bucket itself is missing

    @classmethod
    def local(cls, path: str | Path) -> "Workspace":
        """For a run on this machine, whose ML Metadata is an SQLite file."""
        if "://" in str(path):
            raise InputError(
                f"The workspace of a local run must be a local folder, and {path} is not. "
                "`textmill deploy` runs the pipeline with a gs:// workspace."
            )
        return cls(path)

    def ledger(self, version: int) -> Path:
        return self.ledgers / str(version)

    def cold_start_rejected(self, version: int) -> Path:
        """An empty file, which says that the gate preferred this version to a fresh one."""
        return self.ledger(version) / "unbeaten"

    @property
    def _folders(self) -> tuple[Path, ...]:
        return self.serving, self.ledgers, self.pipelines, self.checkpoints, self.logs

    def require_writable(self) -> None:
        for path in () if self.in_bucket else (self.path, *self._folders, self.run_lock):
            if path.exists() and not os.access(path, os.W_OK):
                raise self._unwritable(_why_read_only(path))

    def create(self) -> None:
        try:
            for folder in self._folders:
                folder.mkdir(parents=True, exist_ok=True)
            if not self._marked:
                write_atomically(self._marker, json.dumps({"format_version": FORMAT_VERSION}))
        except OSError as error:
            raise self._unwritable(str(error.strerror or error)) from None

    def _unwritable(self, cause: str) -> InputError:
        return InputError(
            f"Cannot write to the workspace {self.path}: {cause}. Name another with --workspace."
        )
