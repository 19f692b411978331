"""The rules of Keras's legacy Tokenizer."""

from textmill.schemas.tokenizer import Tokenizer
from textmill.text.marks import MASKED

_FILTER = r'[!"#$%&()*+,\-./:;<=>?@\[\\\]^_`{|}~\t\n]'

KERAS_TOKENIZER = Tokenizer(rules=((_FILTER, " "), (MASKED, r" \0 ")), lowercase=True, lossy=True)
