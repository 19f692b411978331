"""What counts as a word. Classes and patterns are for RE2 and for the `regex` module alike."""

import re
from collections.abc import Iterable, Iterator

import regex

from textmill.text.normalization import normalize

# Scripts written without spaces, and their punctuation. Each character is a token.
UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    r"、-〿ー・！-／：-＠［-｀｛-･ｰﾞﾟ"
)
CONTROL_SPACE = r"\t\v\f\x1c-\x1f\x85"
SPACE = rf"\p{{Z}}{CONTROL_SPACE}"
ODD_SPACE = rf"[^\P{{Z}} ]|[{CONTROL_SPACE}]"  # leaving plain ones alone saves a match a word
# RE2 cannot subtract one class from another, so this lists all that a letter is not.
LETTER = rf"[^\p{{P}}\p{{S}}\p{{Z}}\p{{Cc}}{UNSPACED}]"
JOINERS = "'״-"  # between two letters, these stay inside the word
INSIDE_WORDS = f"·׳\u200c{JOINERS}"  # what a word may hold that is no letter

OFFERABLE = rf"[^\p{{P}}\p{{S}}\p{{Z}}\p{{C}}\p{{M}}{UNSPACED}].*"
"""An unknown token that may be offered back: no symbol, and nothing that was masked."""

WORD = rf"(?:[{UNSPACED}]|[^\s{UNSPACED}]+)"
"""As a reader counts them: a run between spaces, or one character of a script that has none."""

_ALPHANUMERIC = r"\p{L}\p{N}\p{M}"
_ANY_LETTER, _SYMBOL = regex.compile(f"[{_ALPHANUMERIC}]"), regex.compile(f"[^{_ALPHANUMERIC}]")
_UNSPACED = regex.compile(f"[{UNSPACED}]")
_BETWEEN_RECORDS = "\0"
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_ASCII_SYMBOLS = bytes(code for code in range(1, 128) if not chr(code).isalnum())
_BLANK_SYMBOLS = bytes.maketrans(_ASCII_SYMBOLS, b" " * len(_ASCII_SYMBOLS))


def has_letter(text: str) -> bool:
    return bool(_ANY_LETTER.search(text))


def starts_unspaced(text: str) -> bool:
    return bool(_UNSPACED.match(text))


def bare_words(texts: Iterable[str]) -> Iterator[list[bytes]]:
    """Without case or punctuation. A whole corpus passes here, so ASCII has a fast path."""
    joined = _BETWEEN_RECORDS.join(text.replace(_BETWEEN_RECORDS, " ") for text in texts)
    joined = normalize(joined, lowercase=True)
    joined = _NOT_ASCII.sub(lambda run: _UNSPACED.sub(r" \g<0> ", _SYMBOL.sub(" ", run[0])), joined)
    return map(bytes.split, joined.encode().translate(_BLANK_SYMBOLS).split(b"\0"))
