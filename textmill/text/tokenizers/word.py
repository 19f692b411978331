"""Words and single symbols. A symbol carries its spacing, so that the text can be rebuilt."""

from textmill.schemas.tokenizer import Tokenizer
from textmill.text.marks import GAP, GLUE, MASKED
from textmill.text.words import JOINERS, LETTER, ODD_SPACE, SPACE, UNSPACED

_WORD = rf"{LETTER}+(?:[_{JOINERS}]{LETTER}+|[.,:]\d{LETTER}*)*"
_ALONE = rf"[{UNSPACED}]\p{{M}}*|[\n{MASKED}{GAP}]"
_FLAG = r"[\x{1F1E6}-\x{1F1FF}]{2}"
_EMOJI_PART = r"[\p{M}\x{1F3FB}-\x{1F3FF}]|\x{200D}\p{So}"
_SYMBOL = rf"{_FLAG}|[^ {GAP}](?:{_EMOJI_PART})*"

WORD_TOKENIZER = Tokenizer(
    rules=(
        (rf"[{SPACE}]{{2,}}|{ODD_SPACE}", " "),
        (r" ?\n ?", "\n"),
        # Where spaces are not the rule, one is a token.
        (f"([{UNSPACED}]) ", rf"\1{GAP}"),
        (f" ([{UNSPACED}])", rf"{GAP}\1"),
        (r"\n", " \n "),
    ),
    # These have no group, since RE2 is several times slower with one.
    chunk_rules=(
        # Every piece gets glue on both sides.
        (f"{_WORD}|{_ALONE}|{_SYMBOL}", rf" {GLUE}\0{GLUE} "),
        # A piece that is no symbol gets it twice.
        (f"{GLUE}(?:{LETTER}|{_ALONE})[^ ]*", rf"{GLUE}\0{GLUE}"),
        # Double glue comes off, and so does that on the outside of the chunk.
        (f"^ {GLUE}+|{GLUE}+ $|{GLUE}{GLUE}", ""),
    ),
    cuts_unspaced=True,
)
