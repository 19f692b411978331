"""The default classifier: logistic regression on hashed n-grams scaled by naive-Bayes ratios.

The idea is Wang and Manning's (2012): the ratio says how telling an n-gram is, and training only
has to adjust that.
"""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from textmill.models.dataset import Block, Dataset
from textmill.models.network import Batch, TokenIds, TrainingData
from textmill.models.networks.classifier import Classifier
from textmill.models.sizing import by_size
from textmill.schemas import features
from textmill.schemas.card import Schedule
from textmill.schemas.settings import Settings
from textmill.text.marks import RESERVED, UNKNOWN
from textmill.text.ngrams import BUCKETS, hashed_ngrams
from textmill.text.vocabulary import Vocabulary

_MOST_WEIGHTS = 8_000_000
_SMOOTHING = 1.0
_PRIOR = 0.4  # every weight is offset by this, so an untrained model is naive Bayes


def _common_buckets(train: Dataset, outputs: int, min_count: int) -> np.ndarray:
    """The n-grams worth a weight, in order."""
    counts = np.zeros(BUCKETS, np.int32)
    for block in train.blocks():
        np.add.at(counts, block.ids, np.int32(1))
    common = np.flatnonzero(counts >= min_count)
    if len(common) > (most := _MOST_WEIGHTS // outputs):
        common = np.sort(common[np.argsort(-counts[common], kind="stable")[:most]])
    return common.astype(np.int32)


class NgramClassifier(Classifier):
    """An n-gram with no row of its own gets the unknown word's, whose ratios are zero."""

    block_ids = 24_000_000  # it trains so fast that reading them again would show

    @classmethod
    def features(
        cls, texts: tf.Tensor, settings: Settings, token_ids: TokenIds
    ) -> dict[str, tf.RaggedTensor]:
        return {features.IDS: hashed_ngrams(texts, settings)}

    @classmethod
    def survey(cls, settings: Settings, vocabulary: Vocabulary, train: Dataset) -> TrainingData:
        return cls.survey_part(settings, super().survey(settings, vocabulary, train), train)

    @classmethod
    def survey_part(cls, settings: Settings, whole: TrainingData, part: Dataset) -> TrainingData:
        buckets = _common_buckets(part, len(whole.classes), settings.text.min_count)
        return dataclasses.replace(whole, dataset=part, tokens=buckets.tolist())

    @classmethod
    def defaults(cls, settings: Settings, data: TrainingData) -> dict[str, Any]:
        return super().defaults(settings, data) | {
            "embedding": 0,
            "dropout": 0.0,
            "epochs": round(by_size(data.targets, {200: 8, 2e3: 4, 2e4: 2, 1e5: 1})),
            "batch_size": 16 * round(by_size(data.targets, {200: 1, 2e4: 8, 1e5: 16})),
            "learning_rate": 0.05,
        }

    def build_weights(self, data: TrainingData, schedule: Schedule) -> None:
        super().build_weights(data, schedule)
        buckets = np.array(data.tokens, np.int32)
        shape = (RESERVED + len(buckets), self.outputs)
        self.ratios = self.add_weight(shape, "zeros", trainable=False, name="ratios")
        self.adjustments = self.add_table("adjustments", shape, 0)
        self.bias = self.add_weight([self.outputs], "zeros", name="bias")
        self._row_of = np.full(BUCKETS, UNKNOWN, np.int32)
        self._row_of[buckets] = np.arange(RESERVED, shape[0])
        # For the export, in a sixteenth of the space: for each 32 buckets, which have a row, and
        # the first of those rows.
        bits = np.packbits(self._row_of != UNKNOWN, bitorder="little").view(np.uint32)
        counts = np.bincount(buckets // 32, minlength=len(bits))
        self.index = self.add_weight((2, len(bits)), "zeros", "int32", trainable=False)
        self.index.assign(np.array([bits.view(np.int32), RESERVED + np.cumsum(counts) - counts]))
        self._count_ratios(data.dataset)

    def tables(self) -> dict[str, keras.Variable]:
        return {"adjustments": self.adjustments}

    def _count_ratios(self, train: Dataset) -> None:
        """For each n-gram and class: the log of how much likelier it is there than elsewhere."""
        rows, classes = self.ratios.shape[0], len(self.classes)
        counts = np.zeros((rows, classes))
        for block in train.blocks():
            cells = self._row_of[block.ids] * classes + np.repeat(self.answers(block), block.counts)
            counts += np.bincount(cells, minlength=counts.size).reshape(counts.shape)
        counts = counts[RESERVED:]
        inside = counts + _SMOOTHING
        outside = counts.sum(axis=1, keepdims=True) - counts + _SMOOTHING
        ratios = np.log(inside / inside.sum(axis=0)) - np.log(outside / outside.sum(axis=0))
        self.ratios.assign(np.pad(ratios[:, -self.outputs :], [(RESERVED, 0), (0, 0)]))

    def scores(self, ids: tf.RaggedTensor, training: bool) -> tf.Tensor:
        weights = self.rows(self.adjustments, ids.values, training) + _PRIOR
        evidence = self.dropout(self.rows(self.ratios, ids.values) * weights, training=training)
        # Dividing by the root of the known ones' number keeps long and short texts on one scale.
        is_known = tf.cast(ids.values != UNKNOWN, tf.float32)[:, None]
        total, known = (
            tf.math.unsorted_segment_sum(each, ids.value_rowids(), ids.nrows())
            for each in (evidence, is_known)
        )
        return total * tf.math.rsqrt(tf.maximum(known, 1)) + self.bias.value

    def text_logits(self, texts: tf.Tensor, vocabulary: Vocabulary) -> tf.Tensor:
        return self.logits(self.rows_of(hashed_ngrams(texts, self.settings)))

    def rows_of(self, ngrams: tf.RaggedTensor) -> tf.RaggedTensor:
        """Buckets to table rows, in the graph. Training looks them up faster, in an array."""
        buckets, index = tf.cast(ngrams.values, tf.int32), tf.convert_to_tensor(self.index.value)
        bits, first = (tf.gather(index[n], tf.bitwise.right_shift(buckets, 5)) for n in (0, 1))
        up_to_own = tf.bitwise.left_shift(bits, 31 - (buckets & 31))  # its own is the sign bit
        earlier = tf.cast(tf.raw_ops.PopulationCount(x=up_to_own), tf.int32) - 1
        return ngrams.with_values(tf.where(up_to_own < 0, first + earlier, UNKNOWN))

    def _cut(self, block: Block, starts: Iterable[int], size: int) -> Iterator[Batch]:
        return super()._cut(dataclasses.replace(block, ids=self._row_of[block.ids]), starts, size)
