"""Keystrokes saved: a typist who never errs copies test text, and takes every useful suggestion."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import regex

from textmill.evaluation.comparison import Estimate
from textmill.text.marks import ATTACHED
from textmill.text.normalization import normalize
from textmill.text.words import WORD, has_letter, is_inside_word

OFFERED = 3
_CONTEXT_CHARACTERS = 120
_MOST_LOOKS = 20  # a word that has not been offered by then is typed out
_WORD = regex.compile(rf"({ATTACHED}?{WORD})\s*")

# The texts typed so far, to each one's suggestions, best first.
Suggest = Callable[[list[str]], Sequence[Sequence[str]]]


@dataclass
class _Word:
    """What lies between two spaces, with its punctuation."""

    context: str
    text: str
    gap: str  # the white space after it
    typed: int = 0
    saved: int = 0

    @property
    def characters(self) -> int:
        return len(self.text) + len(self.gap)

    def may_save(self) -> bool:
        return self.characters - self.typed > 1 and has_letter(self.text, self.typed)

    def press_key(self, suggestions: Sequence[str]) -> None:
        """Take the suggestion that goes furthest, or else type one character."""
        reached = max((self._reach(word) for word in suggestions if word), default=0)
        if reached == len(self.text) and self.gap.startswith(" "):
            reached += 1  # a suggestion brings its space
        step = max(reached - self.typed, 1)
        self.typed, self.saved = self.typed + step, self.saved + step - 1

    def _reach(self, word: str) -> int:
        """Where a suggestion would end, if it is the whole of the word under the cursor."""
        for start in range(self.typed + 1):
            ends = start, start + len(word)
            cut = any(is_inside_word(self.text, end) for end in ends)
            if not cut and ends[1] >= self.typed and self.text.startswith(word, start):
                return ends[1]
        return 0


def _sample_words(texts: Sequence[str], count: int, lowercase: bool) -> list[_Word]:
    found = [match for text in texts for match in _WORD.finditer(text)]
    words = []
    for match in random.Random(0).sample(found, min(count, len(found))):
        start, text = match.start(), match[1].removeprefix(ATTACHED)
        # No space is typed before a morpheme that is written on to this one.
        gap = "" if match.string.startswith(ATTACHED, match.end()) else match[0][len(match[1]) :]
        context = match.string[max(0, start - _CONTEXT_CHARACTERS) : start]
        words.append(_Word(context, normalize(text, lowercase), gap))
    return words


def keystrokes_saved(
    texts: Sequence[str], suggest: Suggest, count: int, lowercase: bool = False
) -> dict[str, float]:
    """Type `count` random words, each after its true context, and all of them side by side."""
    words = _sample_words(texts, count, lowercase)
    for _ in range(_MOST_LOOKS):
        if typing := [word for word in words if word.may_save()]:
            offers = suggest([word.context + word.text[: word.typed] for word in typing])
            for word, offer in zip(typing, offers, strict=True):
                word.press_key([normalize(one) for one in offer[:OFFERED]])
    saved = np.array([word.saved for word in words])
    characters = np.array([word.characters for word in words])
    share = Estimate.of_ratio(saved, characters)
    return {
        "keystrokes_saved": share.value,
        "keystrokes_saved_margin": share.margin,
        "typed_words": len(words),
    }
