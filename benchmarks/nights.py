"""Simulates scheduled runs on a text file, a few more of its lines each night.

python benchmarks/nights.py fifth|growing|rolling FILE
"""

import sys
import tempfile
from pathlib import Path

import textmill
from textmill.schemas.summary import RunSummary

NIGHTS = 30


class Feed:
    def __init__(self, source: Path, folder: Path) -> None:
        self.lines = [line for line in source.read_text(encoding="utf-8").splitlines() if line]
        self._folder = folder

    def run(self, start: int, stop: int, workspace: str = "nightly") -> RunSummary:
        corpus, home = self._folder / "corpus.txt", self._folder / workspace
        corpus.write_text("\n".join(self.lines[start:stop]), encoding="utf-8")
        summary = textmill.run(corpus, home)
        size = sum(path.stat().st_size for path in home.rglob("*")) / 1e6
        print(
            f"{workspace} lines {start}-{stop}: {summary.status}, version {summary.version}, "
            f"{'warm' if summary.warm_start else 'cold'}, "
            f"{summary.metrics.get('bits_per_byte', float('nan')):.4f} bits per byte, "
            f"Trainer {summary.seconds.get('trainer', 0):.1f} s, "
            f"run {summary.seconds['total']:.2f} s, workspace {size:.0f} MB",
            flush=True,
        )
        return summary


def fifth(feed: Feed) -> None:
    """A warm start after a fifth more text, an unchanged run, and a cold start on the same text."""
    feed.run(0, len(feed.lines) * 5 // 6)
    feed.run(0, len(feed.lines))
    feed.run(0, len(feed.lines))
    feed.run(0, len(feed.lines), "fresh")


def growing(feed: Feed) -> None:
    """6,000 lines that grow by 150 a night, then a cold start on the final text."""
    for night in range(NIGHTS + 1):
        feed.run(0, 6_000 + 150 * night)
    feed.run(0, 6_000 + 150 * NIGHTS, "fresh")


def rolling(feed: Feed) -> None:
    """The last 90 days, of 50 lines each."""
    for night in range(NIGHTS + 1):
        feed.run(50 * night, 50 * (night + 90))


if __name__ == "__main__":
    scenario = {"fifth": fifth, "growing": growing, "rolling": rolling}[sys.argv[1]]
    with tempfile.TemporaryDirectory() as scratch:
        scenario(Feed(Path(sys.argv[2]), Path(scratch)))
