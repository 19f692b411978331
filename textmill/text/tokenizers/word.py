"""Words and single symbols. A symbol carries its spacing, so that the text can be rebuilt."""

from textmill.text.marks import GAP, GLUE, MASKED
from textmill.text.normalization import NormalizingTokenizer
from textmill.text.words import JOINERS, LETTER, ODD_SPACE, SPACE, UNSPACED

_ACRONYM = '[א-ת]+"'  # Hebrew's gershayim, as a keyboard has it
# A middle dot is part of a word in Catalan, and separates two in Korean.
_WORD = rf"(?:{_ACRONYM})?{LETTER}+(?:[_{JOINERS}]{LETTER}+|(?:[.,:]\d|·\p{{Latin}}|׳){LETTER}*)*"
_NON_JOINERS, _EDGE = r"\x{200C}+", r"^|$|[\p{P}\p{S}]"
_ALONE = rf"[{UNSPACED}]\p{{M}}*|[\n{MASKED}{GAP}]"
_FLAG = r"[\x{1F1E6}-\x{1F1FF}]{2}"
_EMOJI_PART = r"[\p{M}\x{1F3FB}-\x{1F3FF}]|\x{200D}\p{So}"
_SYMBOL = rf"{_FLAG}|[^ {GAP}](?:{_EMOJI_PART})*"

WORD_TOKENIZER = NormalizingTokenizer(
    rules=(
        (rf"[{SPACE}]{{2,}}|{ODD_SPACE}", " "),
        (r" ?\n ?", "\n"),
        # Where spaces are not the rule, one is a token.
        (f"([{UNSPACED}]) ", rf"\1{GAP}"),
        (f" ([{UNSPACED}])", rf"{GAP}\1"),
        (r"\n", " \n "),
    ),
    chunk_rules=(
        # A zero-width non-joiner does nothing at the edge of a word, and would double it.
        (f"({_EDGE}){_NON_JOINERS}|{_NON_JOINERS}({_EDGE})", r"\1\2"),
        # The others match often, and so have no group: RE2 is several times slower with one.
        # Every piece gets glue on both sides.
        (f"{_WORD}|{_ALONE}|{_SYMBOL}", rf" {GLUE}\0{GLUE} "),
        # A piece that is no symbol gets it twice.
        (f"{GLUE}(?:{LETTER}|{_ALONE})[^ ]*", rf"{GLUE}\0{GLUE}"),
        # Double glue comes off, and so does that on the outside of the chunk.
        (f"^ {GLUE}+|{GLUE}+ $|{GLUE}{GLUE}", ""),
    ),
    cuts_unspaced=True,
)
