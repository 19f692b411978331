"""Keeps secrets out of file names and labels that are shown. It needs no TensorFlow."""

import regex

from textmill.text.secrets import NUMBER, SECRET

HIDDEN = "[masked]"
_LONGEST_NAME = 1_000  # this engine backtracks, unlike the tokenizer's


def compile_like_re2(pattern: str) -> regex.Pattern:
    """In RE2, these three know only ASCII, while scripts and categories know all of Unicode."""
    boundary = r"(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))"
    pattern = pattern.replace(r"\b", boundary).replace(r"\w", r"[A-Za-z0-9_]")
    return regex.compile(pattern.replace(r"\d", "[0-9]"), regex.VERSION1)


_SECRET, _NUMBER = compile_like_re2(SECRET), compile_like_re2(NUMBER)
# To the tokenizer, any long run with a digit is a key, and so is `exports/tickets-2024-01.csv`.
_PLAIN_PART = r"(?![A-Za-z]{20})(?:(?:[A-Z]?[a-z]{1,12}){1,3}(?:[0-9]{1,4})?|20[0-9]{6}|[0-9]{1,4})"
_PLAIN_NAME = regex.compile(rf"/?(?>{_PLAIN_PART})(?:[-_./](?>{_PLAIN_PART}))+")
_KEY_PREFIX = regex.compile(r"(?:^|[-_./])(?:[sprw]k|gh[pousr]|xox[a-z]|glpat|hf|npm)[-_]")


def _hide(match: regex.Match) -> str:
    found = match[0]
    plain = _PLAIN_NAME.fullmatch(found) and not _KEY_PREFIX.search(found)
    return _NUMBER.sub(HIDDEN, found) if plain else HIDDEN


def redact_name(name: str) -> str:
    if len(name) > _LONGEST_NAME:  # what the cut touches may be part of a secret
        name = regex.sub(r"(?r)\S*[\s\d().-]*$", "…", name[:_LONGEST_NAME], count=1)
    return _SECRET.sub(_hide, name)
