"""Keeps secrets out of the names and texts that are shown. It needs no TensorFlow."""

from functools import cache
from typing import Any

import re2

from textmill.text.marks import ANY_MARK, MASKED
from textmill.text.secrets import MASKING, SECRET, compile_large

HIDDEN = "[masked]"
_QUOTED_CHARACTERS = 80
_CANDIDATE = compile_large(SECRET)


@cache
def _rules() -> list[tuple[Any, bytes]]:
    return [
        (re2.compile(pattern.encode()), replacement.replace(r"\0", r"\g<0>").encode())
        for pattern, replacement in ((ANY_MARK, " "), *MASKING)
    ]


def mask(text: str) -> str:
    """The tokenizer's masking, outside the graph."""
    encoded = text.encode(errors="replace")
    for pattern, replacement in _rules():
        encoded = pattern.sub(replacement, encoded)
    return encoded.decode()


def may_hold_a_secret(text: str) -> bool:
    """Or a look-alike, which an earlier release masked."""
    return bool(_CANDIDATE.search(text))


def hide(text: str) -> str:
    """Give it a whole text: half of a secret is no longer known for one."""
    masked = mask(text)
    return masked.replace(MASKED, HIDDEN) if MASKED in masked else text


def redact_name(name: str) -> str:
    return hide(name.encode(errors="backslashreplace").decode())  # a file's name may not be UTF-8


def quote(text: str) -> str:
    """The opening of a record, on one line."""
    line = " ".join(hide(text.encode(errors="replace").decode()).split())
    return line if len(line) <= _QUOTED_CHARACTERS else f"{line[:_QUOTED_CHARACTERS]}…"
