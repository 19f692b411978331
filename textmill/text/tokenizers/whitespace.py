"""The text's own tokens, split at spaces."""

from textmill.text.marks import MASKED
from textmill.text.normalization import NormalizingTokenizer
from textmill.text.words import ODD_SPACE

WHITESPACE_TOKENIZER = NormalizingTokenizer(rules=((rf"[\n{MASKED}]", r" \0 "), (ODD_SPACE, " ")))
