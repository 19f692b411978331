"""One spelling for what reads the same. These rules run before masking and lower-casing."""

import re
from dataclasses import dataclass

from textmill.schemas.tokenizer import Rule, Tokenizer

# Soft hyphens, zero-width spaces and direction marks. The two zero-width joiners spell words.
_INVISIBLE = "[\u00ad\u034f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]"

DROP_INVISIBLE = (_INVISIBLE, "")
# RE2 finds one character many times faster than any of several.
NORMALIZATION = (DROP_INVISIBLE, ("’", "'"), ("‘", "'"), ("ʼ", "'"))
LOWERCASING = (("İ", "i"),)  # Unicode's lower case of it is `i` and a second dot


@dataclass(frozen=True)
class NormalizingTokenizer(Tokenizer):
    normalization: tuple[Rule, ...] = NORMALIZATION
    lowercasing: tuple[Rule, ...] = LOWERCASING


def normalize(text: str, lowercase: bool = False) -> str:
    """The same outside the graph."""
    if not text.isascii():
        for pattern, replacement in NORMALIZATION + LOWERCASING if lowercase else NORMALIZATION:
            text = re.sub(pattern, replacement, text)
    return text.lower() if lowercase else text
