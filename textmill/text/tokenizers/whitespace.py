"""The text's own tokens, as they are."""

from textmill.schemas.tokenizer import Tokenizer
from textmill.text.marks import MASKED
from textmill.text.words import ODD_SPACE

WHITESPACE_TOKENIZER = Tokenizer(rules=((rf"[\n{MASKED}]", r" \0 "), (ODD_SPACE, " ")))
