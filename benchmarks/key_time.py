"""The median key after a short and a long text, through Python and the server.

python -m benchmarks.key_time WORKSPACE TEST.jsonl
"""

import json
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import textmill
from benchmarks.client import served
from benchmarks.corpora import lines
from benchmarks.timing import seconds

_LENGTHS, _PLACES, _KEYS = (100, 10_000), 30, 20
_WARM_UP_SECONDS = 15  # in which XLA takes over


def _medians(complete: Callable[[str], object], text: str) -> list[float]:
    """Both lengths end in the same words, and take turns."""
    spent = 0.0
    while spent < _WARM_UP_SECONDS:
        spent += seconds(partial(complete, "the "))
    times: dict[int, list[float]] = {length: [] for length in _LENGTHS}
    for end in range(max(_LENGTHS), len(text), 997)[:_PLACES]:
        for length, found in times.items():
            typed = (text[end - length : end + key] for key in range(_KEYS))
            found += [seconds(partial(complete, one)) for one in typed]
    return [1000 * statistics.median(found) for found in times.values()]


def main(workspace: str, test: str) -> None:
    text = "\n".join(json.loads(line)["text"] for line in lines(Path(test)))
    found = {"Python": _medians(textmill.load(workspace).complete, text)}
    with served(Path(workspace)) as predict:
        found["HTTP"] = _medians(
            lambda one: predict("complete", [{"text": one, "after": ""}]), text
        )
    for way, (short, long) in found.items():
        print(f"| {way} | {short:.2f} ms | {long:.2f} ms | {long / short:.2f}× |")


if __name__ == "__main__":
    main(*sys.argv[1:])
