"""Keystrokes saved, phrases and honest probabilities, beside the n-gram script.

python -m benchmarks.autocomplete DATA RESULTS [CORPUS...] [--word-list FILE]

RESULTS keeps the workspaces, so a second call only types.
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np

import textmill
from benchmarks.corpora import lines
from benchmarks.labelled_sets import SETS, texts_of
from benchmarks.peers.ngram_script import NgramScript
from textmill.tasks.next_word.keystrokes import OFFERED, Complete, first_words, is_right, type_out

WORDS, _CURSORS = 5_000, 8_000
_FEWEST_IN_A_BAND = 100
Texts = tuple[list[str], list[str]]


def _json_lines(train: str, test: str) -> Callable[[Path], Texts]:
    return lambda data: tuple(
        [json.loads(x)["text"] for x in lines(data / n)] for n in (train, test)
    )


def _labelled(name: str, records: int | None = None) -> Callable[[Path], Texts]:
    def read(data: Path) -> Texts:
        parts = SETS[name](data)
        # Their files are in the order of the labels.
        train, test = (np.random.default_rng(0).permutation(parts[p]) for p in ("train", "test"))
        return texts_of(train[:records]), texts_of(test)

    return read


CORPORA = {
    "emails-small": _json_lines("emails/train_small.jsonl", "emails/test.jsonl"),
    "emails": _json_lines("emails/train.jsonl.gz", "emails/test.jsonl"),
    "replies": _json_lines("replies/train.jsonl.gz", "replies/test.jsonl"),
    # No default was chosen on these two.
    "banking77": _labelled("banking77"),
    "imdb": _labelled("imdb", 1_000),
}


def typing(texts: list[str], complete: Complete) -> dict[str, float]:
    seconds, phrases, texts = [], {}, list(first_words(texts, WORDS))

    def timed(text: str) -> list:
        started = time.perf_counter()
        offers = complete(text)
        seconds.append(time.perf_counter() - started)
        return offers

    for number, text in enumerate(texts):
        for key in type_out(text, timed):
            for offer, right in zip(key.offers, key.right, strict=True):
                if len(offer.text.split()) > 1:
                    phrases[number, offer.start, offer.text] = right
    return {
        "saved": 1 - len(seconds) / sum(map(len, texts)),
        "phrases": len(phrases),
        "phrases right": sum(phrases.values()) / max(len(phrases), 1),
        "median ms": 1000 * statistics.median(seconds),
    }


def honesty(texts: list[str], complete: Complete) -> dict[str, float]:
    """At every third place, the largest gap between a tenth's mean probability and its hits."""
    cursors = ((text, at) for text in texts for at in range(0, len(text), 3))
    chances, hits = np.array(
        [
            (offer.probability, is_right(offer, text))
            for text, at in islice(cursors, _CURSORS)
            for offer in complete(text[:at])[:OFFERED]
        ]
    ).T
    bands = np.minimum(10 * chances, 9).astype(int)
    sizes = np.bincount(bands)
    gaps = (np.bincount(bands, chances - hits) / sizes.clip(1))[sizes >= _FEWEST_IN_A_BAND]
    return {"overconfidence": gaps[np.abs(gaps).argmax()]}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.autocomplete", description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("corpora", nargs="*", help=f"of {', '.join(CORPORA)}; all by default")
    parser.add_argument("--word-list", help="for textmill alone")
    given = parser.parse_args()
    for name in given.corpora or CORPORA:
        train, test = CORPORA[name](given.data)
        workspace = given.results / (name + "-listed" * bool(given.word_list))
        textmill.run(train, workspace, settings={"completion.word_list": given.word_list})
        sides = {"textmill": textmill.load(workspace).complete}
        if not given.word_list:
            sides["the script"] = NgramScript(train).complete
        for side, complete in sides.items():
            found = (typing(test, complete) | honesty(test, complete)).items()
            print(
                name, side, *(f"{key} {value:.4g}" for key, value in found), sep=" | ", flush=True
            )


if __name__ == "__main__":
    main()
