"""The tokens that a model knows, and how each is written and joined to its neighbours."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
import tensorflow as tf

from textmill.schemas.tokenizer import Tokenizer
from textmill.text.marks import BOUNDARY, GAP, GLUE, RESERVED, UNKNOWN
from textmill.text.words import has_letter, starts_unspaced

_RESERVED_SPELLINGS = ["", "", "\n"]  # inside a sample, the end of a record is a line break


def spell(token: str) -> str:
    return token.replace(GLUE, "").replace(GAP, " ")


class Vocabulary:
    """Ids are the reserved ones, then `tokens` in order, commonest first."""

    def __init__(
        self, tokens: Sequence[str], tokenizer: Tokenizer, attached: Collection[str] = ()
    ) -> None:
        """`attached` holds the morphemes that are usually written on to the one before."""
        self.tokens = list(tokens)
        self.tokenizer = tokenizer
        self._attached = frozenset(attached)

    def __len__(self) -> int:
        return RESERVED + len(self.tokens)

    @property
    def encoded(self) -> list[bytes]:
        return [token.encode() for token in self.tokens]

    @cached_property
    def table(self) -> tf.lookup.StaticHashTable:
        with tf.init_scope():
            entries = tf.lookup.KeyValueTensorInitializer(
                tf.constant(self.tokens, tf.string), tf.range(RESERVED, len(self))
            )
            return tf.lookup.StaticHashTable(entries, default_value=UNKNOWN)

    def encode(self, tokens: tf.RaggedTensor) -> tf.RaggedTensor:
        return tokens.with_values(self.ids_of(tokens.values))

    def ids_of(self, tokens: tf.Tensor) -> tf.Tensor:
        ids = self.table.lookup(tokens)
        if "\n" not in self.tokens:  # a model of single lines reads a line break as a new record
            ids = tf.where(tokens == "\n", BOUNDARY, ids)
        return ids

    def known(self, words: tf.Tensor) -> tf.Tensor:
        """Ids past the vocabulary's become the unknown word."""
        return tf.where(words < len(self), words, UNKNOWN)

    @cached_property
    def spelling_variable(self) -> tf.Variable:
        """A variable, so that the export holds it once."""
        with tf.init_scope():
            return tf.Variable(self.spellings, trainable=False)

    @property
    def spelling_tensor(self) -> tf.Tensor:
        return tf.convert_to_tensor(self.spelling_variable)

    @cached_property
    def spellings(self) -> list[str]:
        return [*_RESERVED_SPELLINGS, *map(spell, self.tokens)]

    @cached_property
    def is_blank(self) -> np.ndarray:
        return np.array([not spelling.strip() for spelling in self.spellings])

    @cached_property
    def is_wordy(self) -> np.ndarray:
        return np.array([has_letter(spelling) for spelling in self.spellings])

    @cached_property
    def is_unspaced(self) -> np.ndarray:
        """Characters of a script that has no spaces. Other tokenizers keep such runs whole."""
        cut = self.tokenizer.cuts_unspaced
        return np.array([cut and starts_unspaced(word) for word in self.spellings])

    @cached_property
    def joins_left(self) -> np.ndarray:
        return self._joins([t.startswith(GLUE) or t in self._attached for t in self.tokens])

    @cached_property
    def joins_right(self) -> np.ndarray:
        return self._joins([token.endswith(GLUE) for token in self.tokens])

    def _joins(self, marked: list[bool]) -> np.ndarray:
        """The separator goes between two tokens unless either of them joins on that side."""
        always = self.is_blank | self.is_unspaced | (not self.tokenizer.separator)
        return always | np.array([False] * RESERVED + marked)
