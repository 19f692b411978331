"""What a measurement works with: its folders, the two Pythons, and timed processes."""

import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.corpora import SPLITS

Figures = dict[str, Any]
Saved = dict[str, list[Figures]]  # each measurement's turns

ROOT = Path(__file__).parents[1]
PERPLEXITY = 110.5  # the race on ptb is to this


class FailedError(Exception):
    """A measurement has no figure. The others go on."""


@dataclass(frozen=True)
class Bench:
    data: Path
    results: Path
    peers: Path
    """The virtual environment that has PyTorch."""
    sample_ptb: bool
    smoke: bool

    def files(self, corpus: str) -> list[Path]:
        return [self.data / name for name in SPLITS[corpus]]

    def workspace(self, name: str) -> Path:
        return self.results / "workspaces" / name

    def fresh(self, name: str) -> Path:
        """An empty folder, so that no run meets a cache or a served model."""
        folder = self.workspace(name)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder

    def timed(self, *command: object) -> tuple[float, str]:
        """A process's seconds from start to end, and its output."""
        log = self.results / "messages.log"
        with log.open("a", encoding="utf-8") as messages:
            print("\n$", *command, file=messages, flush=True)
            started = time.perf_counter()
            done = subprocess.run(
                [*map(str, command)],
                cwd=ROOT,
                env=os.environ | {"NO_GCE_CHECK": "true"},  # no search for a metadata server
                stdout=subprocess.PIPE,
                stderr=messages,
                text=True,
            )
            spent = time.perf_counter() - started
        if done.returncode:
            raise FailedError(f"A process ended with code {done.returncode}. See {log}")
        return spent, done.stdout

    def textmill(self, *arguments: object) -> tuple[float, str]:
        return self.timed(sys.executable, "-m", "textmill", *arguments)

    def module(self, name: str, *arguments: object, peers: bool = False) -> Figures:
        """The figures that a module of the benchmarks prints last, and its process's time."""
        python = self.peers / "bin" / "python" if peers else sys.executable
        spent, output = self.timed(python, "-m", f"benchmarks.{name}", *arguments)
        return json.loads(output.splitlines()[-1]) | {"wall": spent}
