"""Each character is a token."""

from textmill.text.normalization import NormalizingTokenizer

CHARACTER_TOKENIZER = NormalizingTokenizer(by_character=True, separator="", cuts_unspaced=True)
