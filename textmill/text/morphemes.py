"""Korean morphemes by KoNLPy's Okt. It runs on the JVM, so this step is outside the graph."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from textmill.schemas.errors import InputError
from textmill.text.marks import ATTACHED
from textmill.text.normalization import DROP_INVISIBLE
from textmill.text.secrets import SECRET, compile_large

# Okt would cut a secret into pieces that the tokenizer no longer knows for one.
_KEPT_WHOLE = compile_large(rf"({SECRET}|\n)")


@cache
def analyser() -> Any:
    try:
        import jpype
        from konlpy.tag import Okt
    except ImportError:
        raise InputError(
            "Korean morphemes need the extra `korean`. "
            "In textmill's checkout, run: pip install '.[korean]'"
        ) from None
    try:
        return Okt()
    except (jpype.JVMNotFoundException, OSError):
        raise InputError(
            "Korean morphemes need Java, and none was found. Install it with "
            "`sudo apt install default-jre-headless` or `brew install openjdk`, or set JAVA_HOME."
        ) from None


def _morphemes(text: str) -> Iterator[str]:
    position = 0
    for morpheme in analyser().morphs(text) if text.strip() else []:
        start = text.find(morpheme, position)
        attached = start > 0 and text[start - 1].isalnum()
        position = max(position, start + len(morpheme))
        yield ATTACHED + morpheme if attached else morpheme


def split_morphemes(text: str) -> str:
    """Put spaces between morphemes, and mark those that were written on to the one before."""
    pieces: list[str] = []
    for index, part in enumerate(_KEPT_WHOLE.split(re.sub(*DROP_INVISIBLE, text))):
        pieces += [part] if index % 2 else _morphemes(part)
    return " ".join(pieces) + (" " if text.endswith(" ") else "")


def join_morphemes(text: str) -> str:
    return text.replace(f" {ATTACHED}", "")
