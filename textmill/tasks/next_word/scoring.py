"""The `score` signature: how well a next-word model predicts each text, as sums for each."""

import math

import numpy as np
import tensorflow as tf

from textmill.models.grouping import in_length_groups
from textmill.models.networks.language_model import LanguageModel
from textmill.text import ragged
from textmill.text.marks import BOUNDARY, UNKNOWN
from textmill.text.ngrams import after_boundary, before_boundary
from textmill.text.tokenization import tokenize
from textmill.text.vocabulary import Vocabulary

_LEAST_PROBABILITY = 1e-37  # where float32 ends
_SUMS = ("log_probability", "trivial_log_probability", "word_gain", "top1", "top3", "tokens")


class Scorer:
    def __init__(self, network: LanguageModel, vocabulary: Vocabulary, counts: np.ndarray):
        self._network = network
        self._vocabulary = vocabulary
        self._frequencies = np.maximum(counts / counts.sum(), 1e-12).astype(np.float32)
        self._ends = np.flatnonzero(np.array(vocabulary.spellings, object) == "\n").astype(np.int32)

    def __call__(self, text: tf.Tensor) -> dict[str, tf.Tensor]:
        tokens = tokenize(text, self._network.settings)
        ids = self._vocabulary.encode(tokens)
        columns = in_length_groups(self._score_records, ids, len(_SUMS))
        sums = dict(zip(_SUMS, tf.unstack(columns, axis=1), strict=True))
        spelling = self._spelling_bits(ragged.keep(tokens, ids.values == UNKNOWN))
        return sums | {
            **{name: tf.cast(sums[name], tf.int32) for name in ("tokens", "top1", "top3")},
            "bits": spelling - sums["log_probability"] / math.log(2),
            "bytes": tf.strings.length(text) + 1,  # the end of the record is one
        }

    def _score_records(self, ids: tf.RaggedTensor) -> tf.Tensor:
        inputs, targets = after_boundary(ids), before_boundary(ids)
        hidden = self._network.read_all(inputs)
        scores = self._network.map_logits(self._score_tokens, hidden, targets.values, len(_SUMS))
        if not self._network.settings.text.predict_ends:
            inside = (inputs.values != BOUNDARY) & (targets.values != BOUNDARY)
            scores *= tf.cast(inside, tf.float32)[:, None]
        return tf.math.segment_sum(scores, targets.value_rowids())

    def _score_tokens(self, logits: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        probabilities = tf.nn.softmax(logits)  # [tokens, vocabulary]
        probability = tf.maximum(
            tf.gather(probabilities, targets, batch_dims=1), _LEAST_PROBABILITY
        )
        own, trivial = tf.math.log(probability), tf.math.log(tf.gather(self._frequencies, targets))

        # Lines of even length make their ends easy to predict even where the words are random,
        # so the gain over word frequencies is taken on words alone, given that a word comes.
        ending = tf.reduce_sum(tf.gather(probabilities, self._ends, axis=1), axis=1)
        gain = own - tf.math.log(tf.maximum(1 - ending, probability))
        gain -= trivial - np.log1p(-self._frequencies[self._ends].sum())
        gain = tf.where(tf.reduce_any(targets[:, None] == self._ends, axis=1), 0.0, gain)

        # The unknown word is never offered, so it is never a hit and takes no place.
        unknown = tf.stack([tf.range(tf.size(targets)), tf.fill(tf.shape(targets), UNKNOWN)], 1)
        with tf.control_dependencies([gain]):  # as their last reader, this makes no copy
            offered = tf.tensor_scatter_nd_update(
                probabilities, unknown, tf.zeros_like(probability)
            )

        def hit(places: int) -> tf.Tensor:
            found = tf.math.in_top_k(targets, offered, places)
            return tf.cast(found & (targets != UNKNOWN), tf.float32)

        return tf.stack([own, trivial, gain, hit(1), hit(3), tf.ones_like(own)], axis=1)

    def _spelling_bits(self, unknown: tf.RaggedTensor) -> tf.Tensor:
        """What it costs to spell each row's unknown words, by the vocabulary's byte frequencies."""
        known_bytes = "".join(token + " " for token in self._vocabulary.tokens).encode()
        counts = np.bincount(np.frombuffer(known_bytes, np.uint8), minlength=256) + 1
        costs = -np.log2(counts / counts.sum()).astype(np.float32)
        spelled = unknown.values + " "
        codes = tf.io.decode_raw(tf.strings.reduce_join(spelled), tf.uint8)
        bits = tf.gather(costs, tf.cast(codes, tf.int32))
        by_row = ragged.merge(unknown, ragged.of_lengths(bits, tf.strings.length(spelled)))
        return tf.math.unsorted_segment_sum(bits, by_row.value_rowids(), by_row.nrows())
