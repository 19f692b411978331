"""The default classifier: a linear model of hashed n-grams, weighted by how rare they are."""

import dataclasses
import math
import re
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from scipy.sparse import csr_array

from textmill.models.dataset import Block, Dataset
from textmill.models.network import TokenIds, TrainingData
from textmill.models.networks.classifier import Classifier
from textmill.schemas import features
from textmill.schemas.card import Schedule, Training
from textmill.schemas.settings import Settings
from textmill.text.batching import batches
from textmill.text.marks import PADDING, RESERVED, UNKNOWN
from textmill.text.ngrams import BUCKETS, WORD_BUCKETS, hashed_ngrams
from textmill.text.vocabulary import Vocabulary

_MOST_WEIGHTS, _FEWEST_ROWS, _MOST_ROWS = 12_000_000, 40_000, 2_000_000
_IDF_POWER = 0.7
_NAME = re.compile(r"[^\W\d_]{3}|[^\0-\x7f]")  # unlike `1` or `B2`
_BETWEEN_WORDS = re.compile(r"[_/.-]|(?<=[a-z])(?=[A-Z])")


def block_of(
    texts: Sequence[str], labels: Sequence[str], keys: Sequence[int], settings: Settings
) -> Block:
    """What Transform would make of these records."""
    parts = [hashed_ngrams(tf.constant(some), settings) for some in batches(texts)]
    ids = np.concatenate([part.values.numpy().astype(np.int32) for part in parts])
    counts = np.concatenate([part.row_lengths() for part in parts])
    encoded = [np.array([one.encode() for one in column], object) for column in (labels, texts)]
    return Block(ids, counts, np.array(keys), encoded[0], np.zeros((len(ids), 0)), encoded[1])


def class_names(classes: Sequence[str], settings: Settings) -> list[Block]:
    """`lost_card` is a good example of its own class, which counts where examples are few."""
    named = [label for label in classes if _NAME.search(label)]
    texts = [_BETWEEN_WORDS.sub(" ", label) for label in named]
    return [block_of(texts, named, [0] * len(named), settings)] if named else []


def _count_records(data: TrainingData, settings: Settings) -> np.ndarray:
    """For each bucket, those that hold it."""
    counts = np.zeros(BUCKETS, np.int32)
    for some in (data.dataset.blocks(), class_names(data.classes, settings)):
        for block in some:
            np.add.at(counts, block.ids, np.int32(1))
    return counts


def linear_scores(coefficients: tf.Tensor, squares: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
    """The first two are sums over each record's rows."""
    return coefficients * tf.math.rsqrt(tf.maximum(squares, 1))[:, None] + bias


class NgramClassifier(Classifier):
    """An n-gram with no row of its own gets the unknown word's.

    That has no weight, but counts in the text's length. So an unfamiliar text scores low.
    """

    block_ids = 32_000_000

    @classmethod
    def features(
        cls, texts: tf.Tensor, settings: Settings, token_ids: TokenIds
    ) -> dict[str, tf.RaggedTensor]:
        return {features.IDS: hashed_ngrams(texts, settings)}

    @classmethod
    def survey(cls, settings: Settings, vocabulary: Vocabulary, train: Dataset) -> TrainingData:
        """The n-grams that most records hold get the rows, and those that tie all go together."""
        data = super().survey(settings, vocabulary, train)
        room = np.clip(_MOST_WEIGHTS // len(data.classes), _FEWEST_ROWS, _MOST_ROWS)
        counts = _count_records(data, settings)
        # Where most texts are long, the few with an opening would be scored unlike the rest.
        if counts[WORD_BUCKETS:].sum() < counts[:WORD_BUCKETS].sum():
            counts[WORD_BUCKETS:] = 0
        seen = np.sort(counts[counts > 0])
        too_few = seen[-room - 1] if len(seen) > room else 0
        return dataclasses.replace(data, tokens=np.flatnonzero(counts > too_few).tolist())

    @classmethod
    def can_start_from(cls, served: Training) -> bool:
        return served.schedule.cost is not None

    @classmethod
    def defaults(cls, settings: Settings, data: TrainingData) -> dict[str, Any]:
        return super().defaults(settings, data) | {"embedding": 0, "dropout": 0.0, "epochs": 1}

    def build_weights(self, data: TrainingData, schedule: Schedule) -> None:
        super().build_weights(data, schedule)
        buckets = np.array(data.tokens, np.int32)
        self.ngram_rows = RESERVED + len(buckets)
        self._row_of = np.full(BUCKETS, UNKNOWN, np.int32)
        self._read_buckets = BUCKETS if buckets[-1] >= WORD_BUCKETS else WORD_BUCKETS
        self._row_of[self._read_buckets :] = PADDING
        self._row_of[buckets] = np.arange(RESERVED, self.ngram_rows)
        holders = np.pad(_count_records(data, self.settings)[buckets], (RESERVED, 0)).clip(1)
        self._idf = (
            1 + np.log((1 + max(data.targets, holders.max())) / (1 + holders))
        ) ** _IDF_POWER
        self._idf[PADDING] = 0
        self.squares = self.add_weight([self.ngram_rows], "zeros", trainable=False, name="squares")
        self.squares.assign(np.square(self._idf))
        shape = (self.ngram_rows, self.outputs)
        self.coefficients = self.add_weight(shape, "zeros", name="coefficients")
        self.bias = self.add_weight([self.outputs], "zeros", name="bias")
        # For the export, in a sixteenth of the space: for each 32 buckets, which have a row, and
        # the first of those rows.
        bits = np.packbits(self._row_of >= RESERVED, bitorder="little").view(np.uint32)
        counts = np.bincount(buckets // 32, minlength=len(bits))
        self.index = self.add_weight((2, len(bits)), "zeros", "int32", trainable=False)
        self.index.assign(np.array([bits.view(np.int32), RESERVED + np.cumsum(counts) - counts]))

    def tables(self) -> dict[str, keras.Variable]:
        return {"coefficients": self.coefficients}

    def pruned(
        self, data: TrainingData, schedule: Schedule, share: float
    ) -> tuple["NgramClassifier", TrainingData]:
        """The n-grams that move the training records' scores least become unknown."""
        buckets, weights = np.array(data.tokens), self.coefficients.numpy()[RESERVED:]
        holders = _count_records(data, self.settings)[buckets]
        order = np.argsort(-holders * np.einsum("ij,ij->i", weights, weights), kind="stable")
        kept, dropped = np.split(order, [math.ceil(share * len(order))])
        kept.sort()
        smaller = dataclasses.replace(data, tokens=buckets[kept].tolist())
        network = self.with_rows(np.r_[:RESERVED, RESERVED + kept], smaller, schedule)
        if len(dropped):  # they count in a text's length about as they did
            squares = network.squares.numpy()
            theirs = self.squares.numpy()[RESERVED + dropped]
            squares[UNKNOWN] = np.average(theirs, weights=holders[dropped])
            network.squares.assign(squares)
        return network, smaller

    def matrix(self, block: Block) -> csr_array:
        """[records, features], for the solver. Each record's n-grams make a unit vector."""
        rows, limits = self._row_of[block.ids], np.cumsum([0, *block.counts], dtype=np.int32)
        matrix = csr_array((self._idf[rows], rows, limits), (len(block.counts), self.ngram_rows))
        lengths = np.sqrt(matrix @ self._idf)
        matrix.data *= rows != UNKNOWN
        matrix.data /= np.repeat(lengths.clip(1), block.counts)
        matrix.eliminate_zeros()
        return matrix

    def take_solution(self, weights: np.ndarray, bias: np.ndarray) -> None:
        """`weights` has a row for each column of `matrix`, and is used up."""
        weights *= self._idf[:, None]
        self.coefficients.assign(weights)
        self.bias.assign(bias)

    def scores(self, ids: tf.RaggedTensor, training: bool) -> tf.Tensor:
        def add_up(table: keras.Variable) -> tf.Tensor:
            whole = tf.convert_to_tensor(table.value)
            return tf.sparse.segment_sum(whole, ids.values, records, num_segments=ids.nrows())

        records = ids.value_rowids()
        return linear_scores(add_up(self.coefficients), add_up(self.squares), self.bias.value)

    def text_logits(self, texts: tf.Tensor, vocabulary: Vocabulary) -> tf.Tensor:
        return self.logits(self.rows_of(hashed_ngrams(texts, self.settings)))

    def rows_of(self, ngrams: tf.RaggedTensor) -> tf.RaggedTensor:
        """Buckets to table rows, in the graph. Training looks them up faster, in an array."""
        buckets, index = tf.cast(ngrams.values, tf.int32), tf.convert_to_tensor(self.index.value)
        bits, first = (tf.gather(index[n], tf.bitwise.right_shift(buckets, 5)) for n in (0, 1))
        up_to_own = tf.bitwise.left_shift(bits, 31 - (buckets & 31))  # its own is the sign bit
        earlier = tf.cast(tf.raw_ops.PopulationCount(x=up_to_own), tf.int32) - 1
        without = tf.where(buckets < self._read_buckets, UNKNOWN, PADDING)
        return ngrams.with_values(tf.where(up_to_own < 0, first + earlier, without))
