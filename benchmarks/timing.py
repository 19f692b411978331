"""What every measuring process shares. It needs only the standard library, as the peers use it."""

import json
import os
import statistics
import time
from collections.abc import Callable
from itertools import cycle
from typing import NoReturn

GENERATED_WORDS = 200


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def typical_ms(work: Callable[[], object], budget: float = 1.5) -> float:
    """The median of the calls that fit in `budget` seconds, three at least, after one unclocked."""
    work()
    times: list[float] = []
    while len(times) < 3 or sum(times) < budget:
        times.append(seconds(work))
    return 1000 * statistics.median(times)


def speeds(predict: Callable[[list[str]], object], texts: list[str]) -> dict[str, float]:
    turns = cycle(texts)
    return {
        "texts_a_second": 1000 * len(texts) / typical_ms(lambda: predict(texts)),
        "one_text_ms": typical_ms(lambda: predict([next(turns)])),
    }


def finish(**figures: object) -> NoReturn:
    """Print the figures and end at once, so that nobody is timed for unloading libraries."""
    print(f"\n{json.dumps(figures)}", flush=True)
    os._exit(0)
