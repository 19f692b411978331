"""Time and peak memory of each step, on a folder of text and on ten times as much.

python benchmarks/scaling.py FOLDER
"""

import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import psutil

import textmill
from textmill.schemas import events

# The data steps are what is measured, so training and evaluation are cut short.
BRIEFLY = {"training.max_steps": 20, "gate.enabled": False, "data.test_share": 0.001}


def measure(corpus: Path, workspace: Path) -> None:
    peak, stop = [0], threading.Event()

    def watch() -> None:
        while not stop.wait(0.05):
            with suppress(psutil.NoSuchProcess):
                used = sum(worker.memory_info().rss for worker in psutil.Process().children())
                peak[0] = max(peak[0], used)

    def report(event: events.Event) -> None:
        if isinstance(event, events.StepFinished):
            print(f"  {event.step:<18}{event.seconds:6.1f} s{peak[0] / 1e6:7.0f} MB", flush=True)
            peak[0] = 0

    threading.Thread(target=watch, daemon=True).start()
    print(textmill.run(corpus, workspace, settings=BRIEFLY, on_event=report).records)
    stop.set()


def main(folder: Path, scratch: Path) -> None:
    measure(folder, scratch / "once")
    (larger := scratch / "corpus").mkdir()
    for path in folder.iterdir():
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        for copy in range(10):  # a word of its own makes each copy's records distinct
            text = "\n".join(f"{line} copy{copy}" if line.strip() else "" for line in lines)
            (larger / f"{copy}-{path.name}").write_text(text, encoding="utf-8")
    measure(larger, scratch / "ten-times")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
