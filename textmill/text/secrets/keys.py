"""Keys and tokens: long runs of characters that do not read as words, names or paths."""

from textmill.text.secrets.kind import Kind, any_of


def _run_with_a_digit(others: str, length: int) -> str:
    """Match `length` or more characters, one of them a digit. RE2 has no lookahead.

    Nested alternatives keep its automaton within its cache, where flat ones run ten times slower.
    """
    digit_first = rf"\d[\d{others}]{{{length - 1}}}"
    if length == 1:
        return digit_first
    return rf"{digit_first}|[{others}](?:{_run_with_a_digit(others, length - 1)})"


_CORE = any_of(
    _run_with_a_digit("A-Za-z", 16),
    _run_with_a_digit("A-Za-z_+/-", 20),
    r"[A-Za-z]{24}",
    r"[A-Za-z+/]{40}",
)
CHECKSUM = r"(?i:\b(?:commit|revision|sha-?(?:1|256|512)|md5|checksum):? ?)"

# German has up to eight consonants in a row, and hardly a language has `q` without `u`.
_CONSONANT, _VOWEL = "[b-df-hj-nprstv-xz]", "(?:[aeiouy]|qu)"
_WORD = rf"(?:{_CONSONANT}{{0,8}}{_VOWEL})+{_CONSONANT}{{0,6}}"
_HUMP = (
    rf"(?:[A-Z]{_WORD}|[AEIOU][a-z]{{2,4}}|Qu[a-z]+|Http|Html|Xml|Sql|Ssl|Pdf|Db|Id|I[ns]|O[fnr]"
    r"|OAuth2?|Add|IPv[46]|Utf8|Base64|Sha256)"
)
_ACRONYM = "[A-Z]{1,5}"
_PART = any_of(
    r"[a-z\d]{1,10}|[A-Z\d]{1,8}|[A-Za-z][a-z]{0,3}[A-Z]{0,3}\d{0,4}",
    rf"{any_of(_WORD, _WORD.upper())}\d{{0,6}}",
    rf"(?:{_WORD}|{_ACRONYM})?{_HUMP}+(?:(?:{_ACRONYM}|\d{{1,3}}){_HUMP}{{2,}})?"
    rf"(?:[A-Z]{{2,4}}|V?\d{{1,4}})?",
    rf"(?:{_WORD}|{_ACRONYM}|{_HUMP})\d{{1,3}}{_HUMP}+",
    r"[A-Za-z]{0,10}20[0-3]\d[01]\d[0-3]\d(?:T?\d{4,6}Z?)?",  # a time stamp
)
_NAME = rf"[-_/]*{_PART}(?:[-_./+=]+{_PART})*[-_/=]?"

# Where a root folder or an extension shows a path, any short name will do.
_ANY_NAME = rf"(?:[A-Za-z\d]{{1,15}}|[a-z]+\d\d?[a-z]+|{_PART})"
_NAMES = rf"[-_/]*{_ANY_NAME}(?:[-_./+]+{_ANY_NAME})*"
_PATH = rf"/(?:etc|home|mnt|opt|srv|tmp|usr|var|Library|Users)/{_NAMES}/?|{_NAMES}\.[a-z]{{2,9}}"

KEYS = Kind(
    candidate=rf"{CHECKSUM}?(?:[\w+/-]+\.)*[\w+/-]*{_CORE}[\w+/=-]*(?:\.[\w+/=-]+)*",
    look_alike=any_of(_NAME, _PATH, rf"{CHECKSUM}[\da-f]+", r"[-_+/=]+", r"\d\.\d+"),
)
