"""The network's prediction, mixed with n-gram counts and with the words of the text itself.

Each word that followed the same context in training, and each word of the text so far, casts a
vote. Its weight is log-linear in a few features, beside a weight of 1 for the whole network, as in
a pointer-sentinel mixture (Merity et al., 2016). So the network is what smooths the counts.

A *history* is the last words of a text, padded in front. An id past the vocabulary's stands for a
word of the text's own, which the network reads as the unknown word.
"""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from textmill.models.network import TrainingData
from textmill.tasks.next_word.ngram_table import NgramTable
from textmill.tasks.next_word.tables import stored, take
from textmill.text.marks import PADDING, RESERVED, UNKNOWN
from textmill.text.ngram_counts import CONTEXT_TOKENS, FOLLOWERS, NgramCounts

HISTORY_TOKENS = 256

# Typical weights, which fitting starts from and stays near: [features, kinds of vote].
_OF_NGRAMS = [[-2.0] * 5, [1.0] * 5, [-0.9] * 5, [0.0] * 5]
_OF_THE_TEXT = [[-5.0], [-0.2], [-0.2], [0.0], [0.4], [-0.4], [1.0], [0.8], [0.8]]


class Ballots(NamedTuple):
    """One source's votes. The tensors broadcast to [rows, kinds, votes]."""

    words: tf.Tensor  # padding where there is no vote
    context: tf.Tensor  # how many tokens before the word were as they are now
    features: list[tf.Tensor]


class Votes(NamedTuple):
    """All are [rows, votes]."""

    words: tf.Tensor
    context: tf.Tensor
    weights: tf.Tensor

    @property
    def total(self) -> tf.Tensor:
        """With the network's: [rows, 1]."""
        return 1 + tf.reduce_sum(self.weights, axis=1, keepdims=True)

    @property
    def places(self) -> tf.Tensor:
        """Of each vote, in a tensor of [rows, words]."""
        rows = tf.range(tf.shape(self.words)[0])[:, None] + tf.zeros_like(self.words)
        return tf.stack([rows, self.words], axis=2)


def _log(values: tf.Tensor) -> tf.Tensor:
    return tf.math.log(tf.maximum(tf.cast(values, tf.float32), 1e-12))


class Mixture(tf.Module):
    def __init__(self, data: TrainingData) -> None:
        self.known = data.vocabulary.known
        self.table = NgramTable(data.ngrams or NgramCounts.joined([]))
        # As logarithms, since an export holds them in int8.
        self.log_frequencies = stored(np.log(data.counts.clip(1) / data.counts.sum()), np.float32)
        self.weights = [stored(np.array(one), np.float32) for one in (_OF_NGRAMS, _OF_THE_TEXT)]

    def ballots(self, history: tf.Tensor, network: tf.Tensor) -> list[Ballots]:
        """`network` has its probabilities after each row's history: [rows, vocabulary]."""
        return [self._of_ngrams(history, network), self._of_the_text(history, network)]

    def votes(self, history: tf.Tensor, network: tf.Tensor) -> Votes:
        sources = []
        for (words, context, features), weights in zip(
            self.ballots(history, network), self.weights, strict=True
        ):
            pairs = zip(tf.unstack(weights[:, :, None]), [1.0, *features], strict=True)
            scores = tf.minimum(sum(weight * feature for weight, feature in pairs), 20.0)
            columns = words, context, tf.where(words == PADDING, 0.0, tf.exp(scores))
            shape = tf.shape(words)
            sources.append([tf.reshape(one, [shape[0], shape[1] * shape[2]]) for one in columns])
        return Votes(*(tf.concat(parts, axis=1) for parts in zip(*sources, strict=True)))

    def _of_ngrams(self, history: tf.Tensor, network: tf.Tensor) -> Ballots:
        words, *logs = self.table.followers(self.known(history[:, -CONTEXT_TOKENS:]))
        lengths = np.arange(1, CONTEXT_TOKENS + 1, dtype=np.int32)[:, None].repeat(FOLLOWERS, 1)
        expected = tf.gather(network, words, batch_dims=1)
        return Ballots(words, tf.zeros_like(words) + lengths, [*logs, _log(expected)])

    def _of_the_text(self, history: tf.Tensor, network: tf.Tensor) -> Ballots:
        words = tf.where(history >= RESERVED, history, PADDING)
        ids, earlier = self.known(words), tf.pad(history, [[0, 0], [CONTEXT_TOKENS, 0]])
        agreeing = [tf.ones_like(words)]
        for back in range(1, CONTEXT_TOKENS + 1):
            same = earlier[:, CONTEXT_TOKENS - back : -back] == earlier[:, -back, None]
            agreeing.append(agreeing[-1] * tf.cast(same, tf.int32))
        features = [
            _log(tf.range(tf.shape(words)[1], 0, -1)[None]),  # how far back it stands
            _log(1 + tf.reduce_sum(tf.minimum(words, 1), axis=1, keepdims=True)),
            tf.cast(ids == UNKNOWN, tf.float32),
            _log(tf.gather(network, ids, batch_dims=1)),
            take(self.log_frequencies, ids),
            *(tf.cast(flags, tf.float32) for flags in agreeing[1:4]),
        ]
        context = tf.add_n(agreeing[1:])
        return Ballots(words[:, None], context[:, None], [one[:, None] for one in features])
