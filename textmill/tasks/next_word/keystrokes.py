"""Keystrokes saved: a typist who never errs copies test records, and takes useful completions."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex

from textmill.evaluation.comparison import Estimate
from textmill.runtime.completion import Completion
from textmill.text.words import WORD

OFFERED = 3
_INSIDE_WORD = re.compile(r"\w\w")

Complete = Callable[[str], Sequence[Completion]]


class Keystroke(NamedTuple):
    offers: Sequence[Completion]
    right: list[bool]
    characters: int
    """That it wrote."""


def is_right(offer: Completion, text: str) -> bool:
    """Whether it is what was written there, and ends where a word does."""
    end = offer.start + len(offer.text)
    return text.startswith(offer.text, offer.start) and not _INSIDE_WORD.match(text, end - 1)


def type_out(text: str, complete: Complete) -> Iterator[Keystroke]:
    """Each key takes the completion that goes furthest, with the space after it, or is a letter."""
    cursor = 0
    while cursor < len(text):
        offers = complete(text[:cursor])[:OFFERED]
        right = [is_right(offer, text) for offer in offers]
        ends = [o.start + len(o.text) for o, is_so in zip(offers, right, strict=True) if is_so]
        reached = max([cursor + 1, *(end + text.startswith(" ", end) for end in ends)])
        yield Keystroke(offers, right, reached - cursor)
        cursor = reached


def first_words(texts: Iterable[str], words: int) -> Iterator[str]:
    """Whole records, until they have so many words. One that has more by itself is cut there."""
    left = words
    for text in texts:
        if left <= 0:
            return
        ends = [found.end() for found in regex.finditer(WORD, text)]
        left -= len(ends)
        yield text[: ends[words - 1]] if len(ends) > words else text


def share_saved(texts: Sequence[str], complete: Complete) -> Estimate:
    characters = np.array([len(text) for text in texts])
    keys = np.array([sum(1 for _ in type_out(text, complete)) for text in texts])
    return Estimate.of_ratio(characters - keys, characters)


def keystrokes_saved(texts: Iterable[str], complete: Complete, words: int) -> dict[str, float]:
    typed = list(first_words(texts, words))
    share = share_saved(typed, complete)
    return {
        "keystrokes_saved": share.value,
        "keystrokes_saved_margin": share.margin,
        "typed_records": len(typed),
        "typed_words": sum(len(regex.findall(WORD, text)) for text in typed),
    }
