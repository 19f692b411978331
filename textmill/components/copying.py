"""Copying: the share of generated words that lie in a long run of the training text."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import regex

from textmill.text.marks import UNSPACED

RUN = 8  # words; shorter runs are mostly stock phrases
WHOLE_RECORD = 5  # a shorter record counts too, from this many words, when all of it is copied

_BETWEEN_RECORDS = "\0"
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_ASCII_SYMBOLS = bytes(code for code in range(1, 128) if not chr(code).isalnum())
_BLANK_SYMBOLS = bytes.maketrans(_ASCII_SYMBOLS, b" " * len(_ASCII_SYMBOLS))
_SYMBOL, _UNSPACED = regex.compile(r"[^\p{L}\p{N}\p{M}]"), regex.compile(f"[{UNSPACED}]")

Words = tuple[bytes, ...]


def split_words(texts: Iterable[str]) -> Iterator[list[bytes]]:
    """Case and punctuation don't count. The whole corpus passes here, so ASCII has a fast path."""
    joined = _BETWEEN_RECORDS.join(text.replace(_BETWEEN_RECORDS, " ") for text in texts).lower()
    joined = _NOT_ASCII.sub(lambda run: _UNSPACED.sub(r" \g<0> ", _SYMBOL.sub(" ", run[0])), joined)
    return map(bytes.split, joined.encode().translate(_BLANK_SYMBOLS).split(b"\0"))


def _runs(words: Sequence[bytes], length: int) -> Iterator[Words]:
    return zip(*[words[start:] for start in range(length)], strict=False)


def copying(
    prompts: Sequence[str], samples: Sequence[str], training: Iterable[Iterable[str]]
) -> dict[str, float]:
    """Each sample starts with its prompt, whose words may open a run but are not counted.

    `training` streams past in batches, so only the samples' runs are held.
    """
    generated, lengths = list(split_words(samples)), range(WHOLE_RECORD, RUN + 1)
    wanted = {run for words in generated for length in lengths for run in _runs(words, length)}
    found: set[Words] = set()
    for batch in training:
        for words in split_words(batch):
            if len(words) > RUN:
                found.update(wanted.intersection(_runs(words, RUN)))
            elif tuple(words) in wanted:
                found.add(tuple(words))

    counts = []
    for prompt, words in zip(split_words(prompts), generated, strict=True):
        is_copied = np.zeros(len(words), bool)
        for length in lengths:
            for start, run in enumerate(_runs(words, length)):
                is_copied[start : start + length] |= run in found
        own = is_copied[len(prompt) :]
        counts.append((own.sum(), len(own)))
    copied, written = np.array(counts).T
    total = max(written.sum(), 1)
    share = copied.sum() / total
    error = math.sqrt(np.square(copied - share * written).sum()) / total
    return {
        "copying": float(share),
        "copying_margin": float(1.96 * error),
        "generated_words": int(written.sum()),
    }
