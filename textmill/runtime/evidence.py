"""Which words weighed most, found by leaving each out. So it works for every network."""

from collections.abc import Callable

import numpy as np
import regex

from textmill.runtime.predictions import Evidence
from textmill.text.words import INSIDE_WORDS, LETTER, UNSPACED

_SHOWN = 5
_OPENING = 3_000  # characters: the work grows with their square
_WORD = regex.compile(rf"[{UNSPACED}]|{LETTER}+(?:[{INSIDE_WORDS}]{LETTER}+)*")


def evidence(text: str, log_odds: Callable[[list[str]], np.ndarray]) -> list[Evidence]:
    """`log_odds` are those of the label, for each of some texts."""
    text = text[:_OPENING]
    found = list(_WORD.finditer(text))
    words = list({match[0].casefold(): match[0] for match in reversed(found)}.values())

    def without(word: str) -> str:
        cuts = [end for match in found if match[0].casefold() == word for end in match.span()]
        ends = iter([0, *cuts, len(text)])
        return "".join(text[start:stop] for start, stop in zip(ends, ends, strict=True))

    whole, *rest = log_odds([text, *(without(word.casefold()) for word in words)]).tolist()
    weights = [Evidence(word, whole - left) for word, left in zip(words, rest, strict=True)]
    return sorted((one for one in weights if one.weight > 0), key=lambda one: -one.weight)[:_SHOWN]
