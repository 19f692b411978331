"""What stands around a cursor, as RE2 patterns. They see `NEARBY` characters on each side."""

from textmill.text.words import LETTER, SPACE, UNSPACED

NEARBY = 80

_JOINER = "[_'’״·׳-]"
_EMOJI_PART = r"\x{200D}\x{FE0F}\x{20E3}\x{1F3FB}-\x{1F3FF}"
_FLAG_HALF = r"\x{1F1E6}-\x{1F1FF}"
_NOT_BLANK = rf"[^{SPACE}\n\r]"

CLOSED = (
    rf"(?s).*(?:\D[.,:]|[;!?)\]}}%‰”»…؟،।+\p{{So}}{_EMOJI_PART}]|\d\p{{Sc}}"
    rf"|[^{SPACE}\n\r\p{{Ps}}]\"|(?:^|[{SPACE}\n\p{{Ps}}])(?:['‘]|„){_NOT_BLANK}(?:[^'’]|\pL['’]\pL)*['’“])"
)
"""The text before it ends in something that a word follows only after a space."""
SPACED = rf"(?s)(?:.*[{SPACE}\n\r])?"
"""It is empty, or ends in white space."""
TYPED = rf"{LETTER}(?:{_JOINER}?{LETTER}|[.,:]\d)*(?:{_JOINER}|[.,:])?$"
"""Its last word, which may be unfinished."""

REST = rf"^(?:{_JOINER}?{LETTER}|[.,:]\d)*"
"""What the text after it has of that word."""
OPENS = (
    rf"(?s)(?:[\p{{Ps}}\p{{Pi}}\p{{Sc}}\"'#@]*[^\p{{P}}\p{{S}}\p{{Z}}\p{{C}}{UNSPACED}]|\p{{So}}).*"
)
"""It starts with something that follows a word only after a space."""
LINE_END = rf"(?s)[{SPACE}]*(?:[\n\r].*)?"
"""It has nothing more on the cursor's line."""

MARK = "\x01"
INSIDE_A_CHARACTER = (
    rf"(?s).*(?:\x{{200D}}{MARK}|\r{MARK}\n|{MARK}[\p{{M}}{_EMOJI_PART}\x{{E0020}}-\x{{E007F}}]"
    rf"|(?:^|[^{_FLAG_HALF}])(?:[{_FLAG_HALF}]{{2}})*[{_FLAG_HALF}]{MARK}).*"
)
"""Of both texts, with `MARK` between them: the cursor parts what reads as one character."""
