"""Takes out of a record what its author never saw: garbling, colour codes, invisible marks."""

import re
import unicodedata

import re2

from textmill.corpus.markup import without_markup

# The bytes that start a UTF-8 sequence, for each code page that it may have been read as. Where
# they are everyday letters, only those for European scripts, punctuation and emoji count.
_ANY, _USUAL = bytes(range(0xC2, 0xF5)), b"\xc2\xc3\xc4\xc5\xce\xcf\xd0\xd1\xe2\xef\xf0"
_LEADS = {"latin-1": _ANY, "cp1252": _ANY, "cp437": _ANY}
_LEADS |= dict.fromkeys(["cp1250", "cp1251", "mac-roman"], _USUAL)
_C1 = "\x80-\x9f"  # control characters, which is what Latin-1 makes of Windows's quotes and dashes
_MARKS = "\xad\u061c\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
_ODD = f"{_C1}{_MARKS}\u200b\ufeff"


def _tails(page: str) -> str:
    return _C1 + bytes(range(0x80, 0xC0)).decode(page, "ignore")


def _utf8_read_as(page: str) -> str:
    short = bytes(lead for lead in _LEADS[page] if lead < 0xE0).decode(page)
    long, tail = _LEADS[page].decode(page).removeprefix(short), f"[{_tails(page)}]"
    return f"(?:[{short}]|[{long}]{tail}){tail}"


# ftfy takes longer than all the rest of reading, so it sees only texts that pass two sieves.
# The "Ã " is an "à" whose no-break space was then made a plain one.
_SUSPECT = re.compile(
    f"[{_ODD}{''.join(leads.decode(page) for page, leads in _LEADS.items())}]"
    f"(?:[{''.join(map(_tails, _LEADS))}]|(?<=[Ã{_ODD}]))"
)
_GARBLED = re2.compile("|".join(["Ã ", *map(_utf8_read_as, _LEADS)]).encode())
_ODD_CHARACTER = re.compile(f"[{_ODD}]")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")  # Thai to Khmer
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)")


def clean(text: str, rendered: bool = False) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\x1b" in text:
        text = _TERMINAL_CODE.sub("", text)
    if ("<" in text or "&" in text) and not rendered:
        text = without_markup(text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _repaired(text) if _SUSPECT.search(text) else text)
        text = text.replace("\xa0", " ")
    # Fixed-width exports pad with NUL, and DOS ended a file with Ctrl-Z.
    if "\0" in text or "\x1a" in text:
        text = text.strip().strip("\0\x1a")
    return text.strip()


def _repaired(text: str) -> str:
    if _GARBLED.search(text.encode(errors="replace")):
        import ftfy

        text = ftfy.fix_encoding(text)
    return _ODD_CHARACTER.sub(_in_its_place, text)


def _in_its_place(found: re.Match[str]) -> str:
    odd, text, start = found[0], found.string, found.start()
    if odd < "\xa0":
        return odd.encode("latin-1").decode("cp1252", "ignore")
    is_a_space = odd == "\u200b" and start and _UNSPACED_SCRIPT.match(text, start - 1)
    is_a_token = text[start - 1 : start + 2] == " \ufeff "  # as in WikiText
    return odd if is_a_space or is_a_token else ""
