"""Classifiers that read token ids: an embedding, then pooling, flattening or recurrent layers."""

from collections.abc import Iterator, Sequence

import keras
import numpy as np
import tensorflow as tf

from textmill.models.dataset import Block
from textmill.models.device import Engine
from textmill.models.network import Batch, Network, State, Totals, cross_entropy
from textmill.schemas.card import Architecture, Schedule
from textmill.schemas.settings import Settings
from textmill.text import ragged
from textmill.text.ngrams import windows_ending_at

_SORTED_BATCHES = 50  # records are sorted by length in runs of this many batches


class Classifier(Network):
    pads = False
    """Whether a batch costs as much as its longest record."""

    def __init__(
        self, settings: Settings, architecture: Architecture, engine: Engine, classes: Sequence[str]
    ) -> None:
        super().__init__(settings, architecture, engine)
        self.classes = tuple(classes)
        self.outputs = 1 if len(classes) == 2 else len(classes)

    def scores(self, ids: tf.RaggedTensor, training: bool) -> tf.Tensor:
        """[records, outputs]."""
        raise NotImplementedError

    def logits(self, ids: tf.RaggedTensor, training: bool = False) -> tf.Tensor:
        """[records, classes]. Two classes need only one score, which is a sigmoid's."""
        scores = tf.cast(self.scores(ids, training), tf.float32)
        return tf.pad(scores, [[0, 0], [len(self.classes) - self.outputs, 0]])

    def answers(self, block: Block) -> np.ndarray:
        numbers = {label.encode(): number for number, label in enumerate(self.classes)}
        return np.array([numbers[label] for label in block.labels], np.int32)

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
        block = block.take(order)
        answers, limits = self.answers(block), np.concatenate([[0], np.cumsum(block.counts)])
        for start in random.permutation(np.arange(0, len(order), size)):
            stop = min(start + size, len(order))
            yield {
                "ids": block.ids[limits[start] : limits[stop]],
                "counts": block.counts[start:stop],
                "targets": answers[start:stop],
            }

    def batch_logits(self, batch: Batch, training: bool = False) -> tf.Tensor:
        return self.logits(ragged.of_lengths(batch["ids"], batch["counts"]), training)

    def measure(self, batch: Batch, state: State, training: bool) -> tuple[Totals, State]:
        weights = tf.ones_like(batch["targets"], tf.float32)
        return cross_entropy(self.batch_logits(batch, training), batch["targets"], weights), state


class EmbeddingClassifier(Classifier):
    """Embedding, then a subclass's summary of the record, then dense layers."""

    def __init__(
        self,
        settings: Settings,
        architecture: Architecture,
        engine: Engine,
        classes: Sequence[str],
        words: int,
    ) -> None:
        super().__init__(settings, architecture, engine, classes)
        self.embedding = self.add_table("embedding", (words, architecture.embedding), 0.05)
        self.hidden, inputs = [], self.build_layers()
        for width in settings.model.dense:
            self.hidden.append(self.dense(inputs, width, activation="relu"))
            inputs = width
        self.head = self.dense(inputs, self.outputs)

    def build_layers(self) -> int:
        """Make the layers that `summarise` uses, and return the width of a summary."""
        raise NotImplementedError

    def summarise(self, ids: tf.RaggedTensor, training: bool) -> tf.Tensor:
        raise NotImplementedError

    def tables(self) -> dict[str, keras.Variable]:
        return {"embedding": self.embedding}

    def scores(self, ids: tf.RaggedTensor, training: bool) -> tf.Tensor:
        x = self.dropout(self.summarise(ids, training), training=training)
        for layer in self.hidden:
            x = layer(x)
        return self.head(x)


class PoolingClassifier(EmbeddingClassifier):
    def build_layers(self) -> int:
        return self.architecture.embedding

    def summarise(self, ids: tf.RaggedTensor, training: bool) -> tf.Tensor:
        vectors = tf.cast(self.rows(self.embedding, ids.values, training), tf.float32)
        return tf.math.unsorted_segment_mean(vectors, ids.value_rowids(), ids.nrows())


class FlattenClassifier(EmbeddingClassifier):
    def build_layers(self) -> int:
        self.length = self.settings.text.max_tokens or 0
        return self.length * self.architecture.embedding

    def summarise(self, ids: tf.RaggedTensor, training: bool) -> tf.Tensor:
        padded = windows_ending_at(ids, ids.row_limits() - 1, self.length)
        vectors = self.rows(self.embedding, padded, training)
        return tf.reshape(vectors, [-1, self.length * self.architecture.embedding])


class RecurrentClassifier(EmbeddingClassifier):
    """Takes each unit's peak over the record, which learns far sooner than its last value."""

    pads = True

    def build_layers(self) -> int:
        directions = 2 if self.settings.model.bidirectional else 1
        self.stack, inputs = [], self.architecture.embedding
        for width in self.architecture.layers:
            self.stack.append(
                [self.recurrent(inputs, width, return_sequences=True) for _ in range(directions)]
            )
            inputs = directions * width
        return inputs

    def summarise(self, ids: tf.RaggedTensor, training: bool) -> tf.Tensor:
        lengths = ids.row_lengths()

        def flip(x: tf.Tensor) -> tf.Tensor:
            """Padding stays on the right in both directions, so no layer needs a mask."""
            return tf.reverse_sequence(x, lengths, seq_axis=1)

        x = self.rows(self.embedding, ids.to_tensor(), training)
        for forward, *backward in self.stack:
            x = self.dropout(x, training=training)
            back = [flip(layer(flip(x), training=training)) for layer in backward]
            x = tf.concat([forward(x, training=training), *back], axis=2)
        lowest = tf.constant(-1, x.dtype)
        return tf.reduce_max(tf.where(tf.sequence_mask(lengths)[:, :, None], x, lowest), axis=1)
