"""Spellings that count as one, in matching what is typed: tables by code point."""

import unicodedata
from functools import cache

import numpy as np

TABLED = 0x2020
"""From here on, a character stands for itself. Latin, Greek, Cyrillic and quotes lie below."""
OPTIONAL = "'-·"
"""What a word may be typed without."""

_APOSTROPHES = dict.fromkeys("‘’ʼ", "'")
_STROKED = dict(zip("øłđħıς", "oldhiσ", strict=True))
_ACCENTS = range(0x300, 0x370)


def _lower(character: str) -> str:
    return _APOSTROPHES.get(character) or character.lower()[0]


def _fold(character: str) -> str:
    parts = unicodedata.normalize("NFD", lower := _lower(character))
    base = parts[0] if all(ord(mark) in _ACCENTS for mark in parts[1:]) else lower
    return "\0" if ord(base) in _ACCENTS else _STROKED.get(base, base)


@cache
def lower_table() -> np.ndarray:
    return np.array([ord(_lower(chr(code))) for code in range(TABLED)], np.int32)


@cache
def upper_table() -> np.ndarray:
    uppers = (chr(code).upper() for code in range(TABLED))
    return np.array([ord(one) if len(one) == 1 else n for n, one in enumerate(uppers)], np.int32)


@cache
def fold_table() -> np.ndarray:
    """Without case or accents. An accent that stands alone becomes 0."""
    return np.array([ord(_fold(chr(code))) for code in range(TABLED)], np.int32)


@cache
def _translation() -> list[int | None]:
    return [code or None for code in fold_table().tolist()]


def fold(text: str) -> str:
    return text.translate(_translation())


def bare(text: str) -> str:
    return fold(text).translate(dict.fromkeys(map(ord, OPTIONAL)))
