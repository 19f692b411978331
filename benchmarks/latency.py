"""The time for a generated word, by one of three ways to a model.

python -m benchmarks.latency api|server|signature WORKSPACE
"""

import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import textmill
from benchmarks.client import served
from benchmarks.timing import GENERATED_WORDS, finish, seconds, typical_ms
from textmill.runtime.model import find_version
from textmill.schemas.signatures import GENERATE_DEFAULTS

_PROMPT = "the"


def request(seed: int, words: int = GENERATED_WORDS) -> dict[str, Any]:
    exactly = {"max_words": words, "stop_at_end": False}
    return GENERATE_DEFAULTS | exactly | {"prompt": _PROMPT, "seed": seed}


def _generation(generate: Callable[[int], str]) -> dict[str, float]:
    """Each call has its own seed. The first may compile, so it is given apart."""
    seeds = count()

    def call() -> None:
        if len(generate(next(seeds)).split()) != 1 + GENERATED_WORDS:
            raise RuntimeError("The sample has the wrong number of words.")

    return {"first_call_ms": 1000 * seconds(call), "word_ms": typical_ms(call, 3) / GENERATED_WORDS}


def api(workspace: Path) -> dict[str, float]:
    model = textmill.load(workspace)
    return _generation(lambda seed: model.generate(_PROMPT, words=GENERATED_WORDS, seed=seed)[0])


def server(workspace: Path) -> dict[str, float]:
    with served(workspace) as predict:
        return _generation(lambda seed: predict("generate", [request(seed)])[0])


def signature(workspace: Path) -> dict[str, float]:
    import tensorflow as tf

    model = tf.saved_model.load(str(find_version(workspace, None)))

    def generate(seed: int) -> str:
        inputs = {name: tf.constant([value]) for name, value in request(seed).items()}
        return model.signatures["generate"](**inputs)["text"].numpy()[0].decode()

    return _generation(generate)


if __name__ == "__main__":
    finish(**{"api": api, "server": server, "signature": signature}[sys.argv[1]](Path(sys.argv[2])))
