"""A tokenizer as data. `text.tokenization` applies it."""

from dataclasses import dataclass

Rule = tuple[str, str]
"""An RE2 pattern, and what replaces each match."""


@dataclass(frozen=True)
class Tokenizer:
    rules: tuple[Rule, ...] = ()
    """Applied in order to the text, which is then split at spaces."""
    chunk_rules: tuple[Rule, ...] = ()
    """Applied to each of those chunks, which is then split again. Repeats are cut only once."""
    by_character: bool = False
    """Split into characters instead. A word is then a run of tokens, where otherwise it is one."""
    separator: str = " "
    """What joins two tokens again, unless either is marked as touching its neighbour."""
    cuts_unspaced: bool = False
    """Whether each character of a script without spaces is a token, and so a word."""
    lowercase: bool = False
    lossy: bool = False
    """Whether it drops some of the text, so that its scores compare with no other's."""
