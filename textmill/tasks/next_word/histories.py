"""A text's words as the mixture reads them."""

from typing import NamedTuple

import tensorflow as tf

from textmill.tasks.next_word.mixture import HISTORY_TOKENS
from textmill.text.marks import PADDING, UNKNOWN
from textmill.text.vocabulary import Vocabulary
from textmill.text.words import OFFERABLE


def identify(tokens: tf.Tensor, vocabulary: Vocabulary) -> tuple[tf.Tensor, tf.Tensor]:
    """The tokens' ids, which go on past the vocabulary's for other words; and those words.

    They are numbered from the end, so the latest come first.
    """
    ids = vocabulary.ids_of(tokens)
    places = tf.reverse(tf.where(ids == UNKNOWN), [0])
    unknown = tf.gather_nd(tokens, places)
    wordy = tf.where(tf.strings.regex_full_match(unknown, OFFERABLE))
    own, numbers = tf.unique(tf.gather_nd(unknown, wordy))
    ids = tf.tensor_scatter_nd_update(ids, tf.gather_nd(places, wordy), len(vocabulary) + numbers)
    return ids, own


class Histories(NamedTuple):
    """Of every position of some records."""

    words: tf.Tensor
    starts: tf.Tensor  # of each position's record
    width: tf.Tensor

    @classmethod
    def of(cls, words: tf.RaggedTensor) -> "Histories":
        starts = tf.cast(tf.gather(words.row_starts(), words.value_rowids()), tf.int32)
        longest = tf.cast(tf.reduce_max(words.row_lengths()), tf.int32)
        return cls(words.values, starts, tf.clip_by_value(longest, 8, HISTORY_TOKENS))

    def at(self, positions: tf.Tensor) -> tf.Tensor:
        """Each ends with the word at its position: [positions, width]."""
        places = positions[:, None] + tf.range(1 - self.width, 1)
        inside = places >= tf.gather(self.starts, positions)[:, None]
        return tf.where(inside, tf.gather(self.words, tf.maximum(places, 0)), PADDING)
