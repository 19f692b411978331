"""Every word that can be offered, as numbers.

Ids are the vocabulary's, then `OWN_WORDS` places for the text's own words, then the word list's.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex
import tensorflow as tf

from textmill.tasks.next_word.tables import narrow, stored, take
from textmill.text.folding import bare
from textmill.text.marks import UNKNOWN
from textmill.text.vocabulary import Vocabulary

LETTERS = 32
"""A word that is offered has fewer."""
OWN_WORDS = 32
OPENING = 8
"""The letters by which the whole lexicon is searched."""
OPENING_CODES = 2**15

_LISTED_SHARE = 0.5  # of the unknown word's probability
_ZIPF_OFFSET = 2_000  # the commonest words of a language are in the vocabulary already
_WORD = regex.compile(r"(?![\p{M}\p{C}]).*[\p{L}\p{N}].*")


class Traits(NamedTuple):
    is_word: tf.Tensor
    is_blank: tf.Tensor
    is_unspaced: tf.Tensor
    joins_left: tf.Tensor
    joins_right: tf.Tensor


class Lexicon(tf.Module):
    def __init__(self, vocabulary: Vocabulary, listed: Sequence[str], barred: np.ndarray) -> None:
        known = set(vocabulary.spellings)
        listed = [word for word in listed if word not in known]
        spellings = [*vocabulary.spellings, *[""] * OWN_WORDS, *listed]
        spellings = [word if len(word) < LETTERS else "" for word in spellings]
        self.known, self.size = len(vocabulary), len(spellings)
        self.starts = stored(np.cumsum([0, *map(len, spellings)]))
        self.letters = narrow(np.frombuffer("".join([*spellings, "\0"]).encode("utf-32-le"), "<i4"))
        self._zero_at = self.letters.shape[0] - 1
        openings = np.array([bare(word) for word in spellings], f"<U{OPENING}").view("<i4")
        self.openings = stored(openings.reshape(-1, OPENING).T % OPENING_CODES, np.int16)

        def padded(flags: np.ndarray) -> np.ndarray:
            return np.pad(flags, (0, self.size - self.known))

        is_own = np.isin(np.arange(self.size), self.known + np.arange(OWN_WORDS))
        is_word = np.array([bool(_WORD.fullmatch(word)) for word in spellings]) & ~padded(barred)
        is_blank = np.array([not word.strip() for word in spellings]) & ~is_own
        joins = vocabulary.is_unspaced, vocabulary.joins_left, vocabulary.joins_right
        self.traits = stored(np.array([is_word, is_blank, *map(padded, joins)]), np.bool_)

        shares = np.zeros(self.size)
        if listed:
            by_rank = 1 / (_ZIPF_OFFSET + np.arange(len(listed)))
            shares[-len(listed) :] = _LISTED_SHARE * by_rank / by_rank.sum()
            shares[UNKNOWN] = -_LISTED_SHARE
        self.shares_of_unknown = stored(shares, np.float32)

    def every(self) -> Traits:
        return Traits(*tf.unstack(self.traits))

    def traits_of(self, words: tf.Tensor) -> Traits:
        return Traits(*tf.unstack(tf.gather(tf.convert_to_tensor(self.traits), words, axis=1)))

    def spread(self, probabilities: tf.Tensor) -> tf.Tensor:
        """From the probabilities of the vocabulary and the text's own words, to all."""
        whole = tf.pad(probabilities, [[0, self.size - self.known - OWN_WORDS]])
        return whole + probabilities[UNKNOWN] * self.shares_of_unknown

    def spell(self, words: tf.Tensor, own: tf.Tensor) -> tf.Tensor:
        """[words] to [words, LETTERS]."""
        places = take(self.starts, words)[:, None] + tf.range(LETTERS)
        places = tf.where(places < take(self.starts, words + 1)[:, None], places, self._zero_at)
        number = tf.clip_by_value(words - self.known, 0, OWN_WORDS - 1)
        is_own = (number == words - self.known)[:, None]
        return tf.where(is_own, tf.gather(own, number), take(self.letters, places))
