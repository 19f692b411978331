"""What the networks that score a record's classes share."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
import tensorflow as tf
from scipy.sparse import csr_array

from textmill.corpus.labels import count_each, labels_in
from textmill.models.dataset import Block, Dataset
from textmill.models.network import (
    Batch,
    HeldOut,
    Network,
    State,
    Totals,
    TrainingData,
    cross_entropy,
)
from textmill.models.sizing import by_size
from textmill.schemas.card import Schedule
from textmill.schemas.settings import Settings
from textmill.text import ragged
from textmill.text.vocabulary import Vocabulary

_SORTED_BATCHES = 50  # records are sorted by length in runs of this many batches


class Classifier(Network):
    pads = False
    """Whether a batch costs as much as its longest record."""
    batch_spec = dict.fromkeys(("ids", "counts", "targets"), tf.TensorSpec([None], tf.int32))

    @classmethod
    def survey(cls, settings: Settings, vocabulary: Vocabulary, train: Dataset) -> TrainingData:
        labels: Counter[str] = Counter()
        for block in train.blocks():
            labels.update(map(bytes.decode, block.labels))
        classes = sorted(records := count_each(labels))
        counts = np.array([records[label] for label in classes])
        return TrainingData(train, vocabulary, vocabulary.encoded, labels.total(), classes, counts)

    @classmethod
    def defaults(cls, settings: Settings, data: TrainingData) -> dict[str, Any]:
        return {
            "embedding": 64,
            "layers": [],
            "dropout": 0.3,
            "epochs": round(by_size(data.targets, {200: 30, 2e3: 12, 2e4: 3, 1e6: 2})),
            "batch_size": 16 * round(by_size(data.targets, {200: 1, 2e4: 4})),
            "window": 0,
            "learning_rate": 0.005,
            "momentum": 0.9,
            "weight_decay": 0.0,
            "softmax_samples": 0,
        }

    def build_weights(self, data: TrainingData, schedule: Schedule) -> None:
        self.classes = tuple(data.classes)
        self.several_labels = self.settings.task_spec.several_labels
        self.outputs = (
            1 if len(self.classes) == 2 and not self.several_labels else len(self.classes)
        )

    def text_logits(self, texts: tf.Tensor, vocabulary: Vocabulary) -> tf.Tensor:
        """`logits` of raw text, for the export."""
        raise NotImplementedError

    def scores(self, ids: tf.RaggedTensor, training: bool) -> tf.Tensor:
        """[records, outputs]."""
        raise NotImplementedError

    def logits(self, ids: tf.RaggedTensor, training: bool = False) -> tf.Tensor:
        """[records, classes]."""
        return self.as_logits(tf.cast(self.scores(ids, training), tf.float32))

    def as_logits(self, scores: tf.Tensor) -> tf.Tensor:
        """Two classes need only one score, which is a sigmoid's."""
        return tf.pad(scores, [[0, 0], [len(self.classes) - self.outputs, 0]])

    def truth(self, block: Block) -> csr_array:
        """[records, classes]: whether the record has the label."""
        numbers = {label: number for number, label in enumerate(self.classes)}
        places = {
            label: [numbers[one] for one in labels_in(label.decode()) if one in numbers]
            for label in set(block.labels)
        }
        rows = [places[label] for label in block.labels]
        limits, shape = np.cumsum([0, *map(len, rows)]), (len(rows), len(numbers))
        columns = np.fromiter(chain.from_iterable(rows), np.int32)
        return csr_array((np.ones(len(columns), bool), columns, limits), shape)

    def answers(self, block: Block) -> np.ndarray:
        """Each record's class or, where it may have several, its row of `truth`."""
        truth = self.truth(block)
        return truth.toarray() if self.several_labels else truth.indices.astype(np.int32)

    def usable(self, block: Block) -> Block | None:
        """All the records of a tiny class can happen to be held out."""
        rows = np.flatnonzero(self.truth(block).sum(axis=1) + self.several_labels)
        return block.take(rows) if len(rows) else None

    def score(self, block: Block, schedule: Schedule) -> HeldOut:
        block = block.take(np.argsort(block.counts, kind="stable"))
        starts = range(0, len(block.counts), size := schedule.batch_size)
        predict = tf.function(self.batch_logits, [self.batch_spec], autograph=False)
        logits = [predict(batch) for batch in self._cut(block, starts, size)]
        return HeldOut(block.keys, self.answers(block), np.concatenate(logits))

    def count_targets(self, block: Block) -> int:
        return len(block.counts)

    def batch_targets(self, batch: Batch) -> tf.Tensor:
        return tf.size(batch["targets"])

    def take_rows(self, batch: Batch, rows: slice) -> Batch:
        counts = batch["counts"]
        ids = batch["ids"][tf.reduce_sum(counts[: rows.start]) : tf.reduce_sum(counts[: rows.stop])]
        return {"ids": ids, "counts": counts[rows], "targets": batch["targets"][rows]}

    def batches(
        self, block: Block, schedule: Schedule, random: np.random.Generator
    ) -> Iterator[Batch]:
        size, order = schedule.batch_size, random.permutation(len(block.counts))
        if self.pads:
            runs = np.arange(len(order)) // (size * _SORTED_BATCHES)
            order = order[np.lexsort((block.counts[order], runs))]
        return self._cut(block.take(order), random.permutation(range(0, len(order), size)), size)

    def _cut(self, block: Block, starts: Iterable[int], size: int) -> Iterator[Batch]:
        answers, limits = self.answers(block), np.concatenate([[0], np.cumsum(block.counts)])
        for start in starts:
            stop = min(start + size, len(answers))
            yield {
                "ids": block.ids[limits[start] : limits[stop]],
                "counts": block.counts[start:stop].astype(np.int32),
                "targets": answers[start:stop],
            }

    def batch_logits(self, batch: Batch, training: bool = False) -> tf.Tensor:
        return self.logits(ragged.of_lengths(batch["ids"], batch["counts"]), training)

    def evaluate(self, batch: Batch, state: State, training: bool) -> tuple[Totals, State]:
        weights = tf.ones_like(batch["targets"], tf.float32)
        return cross_entropy(self.batch_logits(batch, training), batch["targets"], weights), state
