"""Time and peak memory of each step of one run.

python -m benchmarks.scaling FOLDER WORKSPACE
"""

import sys
import threading
import time
from contextlib import suppress

import psutil

import textmill
from benchmarks.timing import finish
from textmill.schemas import events

# The data steps are what is measured, so training and evaluation are cut short, and the model
# is held to one size.
BRIEFLY = {"training.max_steps": 20, "gate.enabled": False, "data.test_share": 0.002}
BRIEFLY |= {"model.layers": [256], "text.vocabulary_size": 18_000}


def main(corpus: str, workspace: str) -> None:
    peak, steps = [0], {}

    def watch() -> None:
        while True:
            with suppress(psutil.NoSuchProcess):
                workers = psutil.Process().children(recursive=True)
                peak[0] = max(peak[0], sum(worker.memory_info().rss for worker in workers))
            time.sleep(0.05)

    def report(event: events.Event) -> None:
        if isinstance(event, events.StepFinished):
            # A step can end between two looks.
            used = sum(worker.memory_info().rss for worker in psutil.Process().children())
            steps[event.step] = {"seconds": event.seconds, "megabytes": max(peak[0], used) / 1e6}
            peak[0] = 0

    threading.Thread(target=watch, daemon=True).start()
    summary = textmill.run(corpus, workspace, settings=BRIEFLY, on_event=report)
    finish(steps=steps, records=summary.records, parameters=summary.parameters)


if __name__ == "__main__":
    main(*sys.argv[1:])
