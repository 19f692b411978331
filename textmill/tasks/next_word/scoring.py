"""The `score` signature: how well a next-word model predicts each text, as sums for each."""

import math
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from textmill.models.grouping import in_length_groups
from textmill.models.networks.language_model import LanguageModel
from textmill.tasks.next_word.histories import Histories, identify
from textmill.tasks.next_word.mixture import Mixture
from textmill.text import ragged
from textmill.text.marks import BOUNDARY, UNKNOWN
from textmill.text.ngrams import after_boundary, before_boundary
from textmill.text.tokenization import tokenize
from textmill.text.vocabulary import Vocabulary

_LEAST_PROBABILITY = 1e-37  # where float32 ends
_SUMS = (
    "log_probability",
    "trivial_log_probability",
    "word_gain",
    "top1",
    "top3",
    "tokens",
    "bits",
    "network_log_probability",
    "network_bits",
)


class _Prediction(NamedTuple):
    weights: tf.Tensor  # [tokens, vocabulary]
    total: tf.Tensor  # their sum for each token
    copies: tf.Tensor  # the part of the unknown word's weight that is for the text's own words
    right_copies: tf.Tensor  # and for the one that comes


class Scorer:
    def __init__(
        self,
        network: LanguageModel,
        vocabulary: Vocabulary,
        counts: np.ndarray,
        mixture: Mixture | None,
    ) -> None:
        self._mixture = mixture
        self._network = network
        self._vocabulary = vocabulary
        self._frequencies = np.maximum(counts / counts.sum(), 1e-12).astype(np.float32)
        self._ends = np.flatnonzero(np.array(vocabulary.spellings, object) == "\n").astype(np.int32)

    def __call__(self, text: tf.Tensor) -> dict[str, tf.Tensor]:
        tokens = tokenize(text, self._network.settings)
        words, spelling = (
            identify(tokens.values, self._vocabulary)[0],
            self._spelling(tokens.values),
        )

        def score_records(places: tf.RaggedTensor) -> tf.Tensor:
            ends = ragged.column(costs := tf.gather(spelling, places), 0)
            return self._score_records(tf.gather(words, places), ragged.join(costs, ends).values)

        places = tokens.with_values(tf.range(tf.size(words)))
        columns = in_length_groups(score_records, places, len(_SUMS))
        sums = dict(zip(_SUMS, tf.unstack(columns, axis=1), strict=True))
        return sums | {
            **{name: tf.cast(sums[name], tf.int32) for name in ("tokens", "top1", "top3")},
            "bytes": tf.strings.length(text) + 1,  # the end of the record is one
        }

    def _score_records(self, words: tf.RaggedTensor, spelling: tf.Tensor) -> tf.Tensor:
        inputs, targets = after_boundary(words), before_boundary(words)
        hidden = self._network.read_all(inputs.with_values(self._vocabulary.known(inputs.values)))
        histories = Histories.of(inputs)

        def score(logits: tf.Tensor, positions: tf.Tensor) -> tf.Tensor:
            wanted = tf.gather(targets.values, positions)
            network, ids = tf.nn.softmax(logits), self._vocabulary.known(wanted)
            nats = tf.gather(spelling, positions)
            alone = tf.math.log(tf.gather(network, ids, batch_dims=1) + _LEAST_PROBABILITY)
            bits_alone = (tf.where(ids == UNKNOWN, nats, 0.0) - alone) / math.log(2)
            with tf.control_dependencies([alone]):  # so that what follows may overwrite its input
                prediction = self._predict(network, histories.at(positions), wanted)
                mixed = self._score_tokens(prediction, ids, nats)
            return tf.concat([mixed, tf.stack([alone, bits_alone], axis=1)], axis=1)

        positions = tf.range(tf.size(targets.values))
        scores = self._network.map_logits(score, hidden, positions, len(_SUMS))
        if not self._network.settings.text.predict_ends:
            inside = (inputs.values != BOUNDARY) & (targets.values != BOUNDARY)
            scores *= tf.cast(inside, tf.float32)[:, None]
        return tf.math.segment_sum(scores, targets.value_rowids())

    def _predict(self, network: tf.Tensor, history: tf.Tensor, wanted: tf.Tensor) -> _Prediction:
        if not self._mixture:
            nothing = tf.zeros_like(wanted, tf.float32)
            return _Prediction(network, nothing + 1, nothing, nothing)
        votes = self._mixture.votes(history, network)
        of_own = tf.where(votes.words >= len(self._vocabulary), votes.weights, 0.0)
        places = votes._replace(words=self._vocabulary.known(votes.words)).places
        return _Prediction(
            tf.tensor_scatter_nd_add(network, places, votes.weights),
            votes.total[:, 0],
            tf.reduce_sum(of_own, axis=1),
            tf.reduce_sum(tf.where(votes.words == wanted[:, None], of_own, 0.0), axis=1),
        )

    def _score_tokens(
        self, prediction: _Prediction, targets: tf.Tensor, spelling: tf.Tensor
    ) -> tf.Tensor:
        weights, total, copies, right_copies = prediction
        weight = tf.gather(weights, targets, batch_dims=1)
        probability = tf.maximum(weight / total, _LEAST_PROBABILITY)
        own, trivial = tf.math.log(probability), tf.math.log(tf.gather(self._frequencies, targets))

        # An unknown word is either copied from the text, or spelled out.
        novel = tf.math.log(tf.maximum((weight - copies) / total, _LEAST_PROBABILITY)) - spelling
        either = tf.reduce_logsumexp([novel, tf.math.log(right_copies / total)], axis=0)
        bits = tf.where(targets == UNKNOWN, either, own) / -math.log(2)

        # Lines of even length make their ends easy to predict even where the words are random,
        # so the gain over word frequencies is taken on words alone, given that a word comes.
        ending = tf.reduce_sum(tf.gather(weights, self._ends, axis=1), axis=1) / total
        gain = own - tf.math.log(tf.maximum(1 - ending, probability))
        gain -= trivial - np.log1p(-self._frequencies[self._ends].sum())
        gain = tf.where(tf.reduce_any(targets[:, None] == self._ends, axis=1), 0.0, gain)

        # The unknown word is never offered, so it is never a hit and takes no place.
        unknown = tf.stack([tf.range(tf.size(targets)), tf.fill(tf.shape(targets), UNKNOWN)], 1)
        with tf.control_dependencies([gain]):  # as their last reader, this makes no copy
            offered = tf.tensor_scatter_nd_update(weights, unknown, tf.zeros_like(probability))

        def hit(places: int) -> tf.Tensor:
            found = tf.math.in_top_k(targets, offered, places)
            return tf.cast(found & (targets != UNKNOWN), tf.float32)

        return tf.stack([own, trivial, gain, hit(1), hit(3), tf.ones_like(own), bits], axis=1)

    def _spelling(self, tokens: tf.Tensor) -> tf.Tensor:
        """What it would cost to spell each, in nats, by the vocabulary's byte frequencies."""
        known_bytes = "".join(token + " " for token in self._vocabulary.tokens).encode()
        counts = np.bincount(np.frombuffer(known_bytes, np.uint8), minlength=256) + 1
        costs = -np.log(counts / counts.sum()).astype(np.float32)
        spelled = tokens + " "
        codes = tf.io.decode_raw(tf.strings.reduce_join(spelled), tf.uint8)
        by_token = ragged.of_lengths(codes, tf.strings.length(spelled)).value_rowids()
        return tf.math.segment_sum(tf.gather(costs, tf.cast(codes, tf.int32)), by_token)
