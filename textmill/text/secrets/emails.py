"""E-mail addresses, as typed, as a URL holds them and as people disguise them."""

from textmill.text.secrets.kind import Kind, any_of

_LETTER = r"\p{Latin}\p{Cyrillic}\p{Greek}"
# Apart, since these scripts may run on into an address in Latin letters with no space between.
_OTHER = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Arabic}\p{Hebrew}\p{Devanagari}\p{Thai}"
_AT = r"(?:[@＠]|%(?:25)?40|&#0?64;|\\u0040| ?[\[({](?i:at)[\])}] ?)"
_DOT = r"(?:\.|%2[Ee]| ?[\[({](?i:dot)[\])}] ?)"


def _domain(letters: str) -> str:
    return rf"[{letters}\d-]+(?:{_DOT}[{letters}\d-]+)+"


_VERSION = r"v?\d+(?:\.(?:\d+|x)){1,2}(?:-[\w.-]+)?"

EMAILS = Kind(
    candidate=any_of(
        rf"[{_LETTER}\d][{_LETTER}\d._%+'’-]*{_AT}{_domain(_LETTER)}",
        rf"[{_OTHER}][{_OTHER}\d._-]*[@＠]{_domain(_LETTER + _OTHER)}",
        r"\b\w+(?:(?:\.| dot )\w+){0,2} at \w+(?: dot \w+)? dot (?:com|org|net|edu|[a-z]{2})\b",
        r"\b(?:\w+(?:\.\w+)? @|[a-z]+\.[a-z]+ at) [a-z-]+\.(?:com|org|net|edu)\b",
        # A login with no scheme before it: `app:pw@db`, and Oracle's `:app/pw@db`.
        r"(?:\b[A-Za-z]\w*:|:\w+/)[^\s:/@]+@[\w.-]*\w",
    ),
    look_alike=any_of(
        rf"[\w.:-]+(?:@|%40){any_of(_VERSION, 'latest', 'sha256')}",
        r"[\w.-]+@\dx\.(?:png|jpe?g|gif|webp|svg)",
        r"git@[\w.-]+",
        r"\w+ at (?:a|the|this|that) dot com",
    ),
    label="mailto:",
)
