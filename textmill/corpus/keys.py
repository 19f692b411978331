"""The hashes that a record is known by. Near-copies share a key, and so a side of the split."""

import re
from hashlib import blake2b

import re2

from textmill.schemas.settings import Settings
from textmill.text.normalization import normalize
from textmill.text.secrets import EMAILS, KEYS, NUMBERS, compile_large

_SECRET = compile_large("|".join(kind.candidate for kind in (EMAILS, KEYS, NUMBERS)).encode())
_MAY_HOLD_A_SECRET = re2.compile(rb"[\d@]|[A-Za-z+/]{16}|\p{Nd}")
# A run of them is one, since one phone number or date is written in more parts than another.
_VARIABLE = r"(?:(?:https?://|\bwww\.)\S+|\b\d+|\d{4,})"
_VARIABLES = re2.compile(rf"{_VARIABLE}(?:[\s.,:/()-]*{_VARIABLE})*".encode())

_NAME = r"(?:[^\W\d_a-z][\w'’.&-]*|\+?0)"
_GREETING = re.compile(rf"(?i:hi|hello|hey|dear|hallo|bonjour|hola)(?: {_NAME}){{0,3}}[,:!\n]")
SIGN_OFF = (
    r"(?:many )?thanks(?: again| in advance)?|thank you|thx|cheers|sincerely|yours(?: \w+)?"
    r"|(?:(?:with )?(?:best|kind|kindest|warm) )?regards|(?:all the )?best(?: wishes)?|signed"
    r"|cordialement|saludos|(?:mit \w+ |viele |liebe |beste )?gr[üu](?:ß|ss)(?:en?)?"
)
_SIGNATURE = re.compile(
    r"\s(?:--+|[—–~]+)\s*[^\W\d_].{0,40}$|\n--+ ?\n|\s(?i:sent from my |get outlook for )"
    rf"|\s(?i:{SIGN_OFF})(?:[,.!:\n]|$| +(?:- *)?{_NAME})"
    r"|(?<=[.!?\n])\s*(?i:regards|thanks|cheers) "
    # Nothing but names, titles and numbers after the last sentence.
    rf"|(?:(?<=[.!?\n])\s*|\s-\s*)(?:{_NAME}(?:[\s,|:]+(?:of )?|$))+$"
)
_FORMULA = re.compile(rf"(?i)\b(?:{SIGN_OFF}|sent from my|get outlook for|of)\b")
_WORD = re.compile(r"[^\W\d_]+")
_SIGNATURE_CHARACTERS = 200
_MOST_PLAIN_WORDS = 1  # in a signature, beside its names and titles
_FEWEST_WORDS = 3  # what is left of a shorter text doesn't tell it from others


def digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def record_id(text: str) -> int:
    """The same for texts that differ only in case and spacing."""
    return digest(" ".join(text.casefold().split()))


def key_and_id(text: str, settings: Settings) -> tuple[int, int]:
    """What it shares with its near-copies, and with its exact ones."""
    own, common = record_id(text), gist(text, settings)
    return own if common == text else record_id(common), own


def gist(text: str, settings: Settings) -> str:
    """The text as the model sees it, less its numbers, links, greeting and signature.

    Most texts are their own gist.
    """
    encoded = normalize(text).encode(errors="replace")
    if _MAY_HOLD_A_SECRET.search(encoded):
        encoded = _SECRET.sub(b"0", encoded)
    whole = _VARIABLES.sub(b"0", encoded).decode()
    if settings.text.replace:
        whole = whole.lower() if settings.lowercase else whole
        for pattern, replacement in settings.text.replace:
            whole = re2.sub(pattern, replacement.replace(r"\0", r"\g<0>"), whole)
    body = whole[greeting.end() :] if (greeting := _GREETING.match(whole)) else whole
    if len(words := body.split(maxsplit=_FEWEST_WORDS)) <= _FEWEST_WORDS:
        return body if len(words) == _FEWEST_WORDS else whole
    earliest = max(len(body) - len(words[-1]) - 1, len(body) - _SIGNATURE_CHARACTERS)
    starts = (found.start() for found in _SIGNATURE.finditer(body, earliest))
    return next((body[:start] for start in starts if _is_signature(body[start:])), body)


def _is_signature(ending: str) -> bool:
    """A "Thanks!" or a rule of dashes can come before the message too."""
    words = _WORD.findall(_FORMULA.sub("", ending))
    return sum(not word[:2].istitle() for word in words) <= _MOST_PLAIN_WORDS
