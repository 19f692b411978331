"""Each character is a token."""

from textmill.schemas.tokenizer import Tokenizer

CHARACTER_TOKENIZER = Tokenizer(by_character=True, separator="", cuts_unspaced=True)
