"""Keeps secrets out of the names, labels and texts that are shown. It needs no TensorFlow."""

import re2
import regex

from textmill.text.secrets import NUMBER, SECRET

HIDDEN = "[masked]"
_QUOTED_CHARACTERS = 80

# To the tokenizer, any long run with a digit is a key, and so is `exports/tickets-2024-01.csv`.
_PLAIN_PART = r"(?![A-Za-z]{20})(?:(?:[A-Z]?[a-z]{1,12}){1,3}(?:[0-9]{1,4})?|20[0-9]{6}|[0-9]{1,4})"
_PLAIN_NAME = regex.compile(rf"/?(?>{_PLAIN_PART})(?:[-_./](?>{_PLAIN_PART}))+")
_KEY_PREFIX = regex.compile(r"(?:^|[-_./])(?:[sprw]k|gh[pousr]|xox[a-z]|glpat|hf|npm)[-_]")


def _hide(found: str) -> str:
    plain = _PLAIN_NAME.fullmatch(found) and not _KEY_PREFIX.search(found)
    return re2.sub(NUMBER, HIDDEN, found) if plain else HIDDEN


def redact_name(name: str) -> str:
    encodable = name.encode(errors="backslashreplace").decode()  # a file's name may not be UTF-8
    return re2.sub(SECRET, lambda match: _hide(match[0]), encodable)


def quote(text: str) -> str:
    """The opening of a record, on one line. It is masked first: half a secret is not known."""
    line = " ".join(re2.sub(SECRET, HIDDEN, text.encode(errors="replace").decode()).split())
    return line if len(line) <= _QUOTED_CHARACTERS else f"{line[:_QUOTED_CHARACTERS]}…"
