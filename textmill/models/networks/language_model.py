"""What the networks that predict the next token share: the embedding and the softmax."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from textmill.models.dataset import Block, Dataset
from textmill.models.grouping import in_pieces
from textmill.models.network import Batch, Network, State, Totals, TrainingData, cross_entropy
from textmill.models.sizing import by_size
from textmill.models.softmax import WordSampler, sampled_totals
from textmill.schemas.card import Schedule
from textmill.schemas.settings import Settings
from textmill.text.marks import BOUNDARY, PADDING, RESERVED, UNKNOWN
from textmill.text.vocabulary import Vocabulary
from textmill.text.words import has_letter

_LOGITS_AT_ONCE = 6_000_000  # about what stays in a CPU's last cache
_ROWS_AT_ONCE = 64, 2_048
_SAMPLES, _SAMPLES_ON_A_GPU = 640, 4_096
_LIMITED_BY_TIME = 500_000  # words; on fewer, a larger network would only overfit
_FULL_SOFTMAX_UP_TO = 1_500  # words; sampling saves too little below this


def _full_totals(logits: tf.Tensor, targets: tf.Tensor) -> Totals:
    return cross_entropy(logits, targets, tf.cast(targets != PADDING, tf.float32))


def _size_in_words(settings: Settings, data: TrainingData) -> int:
    return data.targets // 4 + 1 if settings.tokenizer.by_character else data.targets


class LanguageModel(Network):
    """Embedding, then a subclass's recurrent layers, then a softmax over the vocabulary."""

    validation_ids = 20_000  # enough to rank weights, and the full softmax is slow

    @classmethod
    def survey(cls, settings: Settings, vocabulary: Vocabulary, train: Dataset) -> TrainingData:
        counts = np.zeros(len(vocabulary))
        for block in train.blocks():
            counts += np.bincount(block.ids, minlength=len(counts))
        targets = int(counts.sum())
        # Unseen words are about as likely as those seen once (Good and Turing).
        counts[UNKNOWN] += max(1, np.sum(counts[RESERVED:] == 1))
        return TrainingData(train, vocabulary, vocabulary.encoded, targets, counts=counts)

    @classmethod
    def defaults(cls, settings: Settings, data: TrainingData) -> dict[str, Any]:
        targets, words = data.targets, len(data.vocabulary)
        by_character, size = settings.tokenizer.by_character, _size_in_words(settings, data)
        width = 32 * round(by_size(size, {2e4: 4, 1e6: 8, 3e6: 8, 3e7: 16}))
        window = 40 if by_character else 20
        rows = 8 * round(by_size(size, {1e4: 1, 2e5: 4, 1e6: 8}))
        rows = min(rows, max(1, targets // (window * 10)))
        return {
            "embedding": settings.model.layers[-1] if settings.model.layers else width,
            "layers": [width],
            "dropout": 0.1 if by_character else by_size(size, {2e5: 0.35, 1e6: 0.15, 1e7: 0.0}),
            "epochs": round(by_size(size, {1e3: 20, 2e4: 12, 2e5: 6, 1e6: 4, 2e6: 3, 1e7: 1})),
            "batch_size": rows * 4 if settings.model.bidirectional else rows,
            "window": window,
            "learning_rate": by_size(size, {2e4: 0.012, 2e5: 0.007, 2e6: 0.007, 3e7: 0.003}),
            "momentum": 0.0,  # Adam's usual 0.9 costs a twelfth in perplexity after one epoch
            "weight_decay": by_size(size, {2e4: 0.5, 2e5: 0.3, 1e6: 0.15, 3e6: 0.05, 3e7: 0.01}),
            "softmax_samples": _SAMPLES if words > _FULL_SOFTMAX_UP_TO else 0,
        }

    @classmethod
    def gpu_defaults(cls, settings: Settings, data: TrainingData) -> dict[str, Any]:
        """The recipe `ptb-best` at a million words. The other points are extrapolated."""
        size = _size_in_words(settings, data)
        if size < _LIMITED_BY_TIME:
            return {}
        width = 32 * round(by_size(size, {5e5: 10, 9e5: 14, 3e6: 16, 3e7: 24}))
        rows = 8 * round(by_size(size, {1e6: 5, 1e7: 16, 3e7: 32}))
        by_word = {"window": 32, "dropout": by_size(size, {1e6: 0.35, 1e7: 0.1, 3e7: 0.0})}
        return ({} if settings.tokenizer.by_character else by_word) | {
            "embedding": settings.model.layers[-1] if settings.model.layers else width,
            "layers": [width],
            "epochs": round(by_size(size, {1e6: 8, 1e7: 4, 3e7: 2})),
            "batch_size": rows * 4 if settings.model.bidirectional else rows,
            "learning_rate": by_size(size, {1e6: 0.006, 3e7: 0.003}),
            "weight_decay": by_size(size, {1e6: 0.13, 3e6: 0.05, 3e7: 0.01}),
            "softmax_samples": _SAMPLES_ON_A_GPU if len(data.vocabulary) > _SAMPLES_ON_A_GPU else 0,
        }

    def build_weights(self, data: TrainingData, schedule: Schedule) -> None:
        architecture, counts, samples = self.architecture, data.counts, schedule.softmax_samples
        words, width = len(counts), self.build_layers()
        self.embedding = self.add_table("embedding", (words, architecture.embedding), 0.1)
        self.projection = None
        if not self.settings.model.tied:
            self.output_table = self.add_table("output", (words, width), 0.1)
        else:
            self.output_table = self.embedding
            if width != architecture.embedding:
                self.projection = self.dense(
                    "projection", width, architecture.embedding, use_bias=False
                )
        # Starting from the word frequencies spares training the time to find them.
        self.bias = self.add_table("bias", (words,), 0)
        self.bias.assign(np.log(np.maximum(counts, 1e-6) / counts.sum()))
        self.sampler = WordSampler(counts, samples) if 0 < samples < words else None

    def build_layers(self) -> int:
        """Make the recurrent layers, and return the width of their output."""
        raise NotImplementedError

    def read_all(self, ids: tf.RaggedTensor) -> tf.Tensor:
        """The hidden state after each id, every row from a fresh state: [ids, width]."""
        raise NotImplementedError

    def read(self, ids: tf.RaggedTensor) -> tuple[tf.Tensor, State]:
        """The hidden state after each whole row, [rows, width], and the state to `step` from."""
        raise NotImplementedError

    def step(self, ids: tf.Tensor, state: State) -> tuple[tf.Tensor, State]:
        """Read one more id in each row."""
        raise NotImplementedError

    def tables(self) -> dict[str, keras.Variable]:
        return {table.name: table for table in (self.embedding, self.output_table, self.bias)}

    def pruned(
        self, data: TrainingData, schedule: Schedule, share: float
    ) -> tuple[Network, TrainingData]:
        """The rarest words leave the network, and the first of those are still listed.

        Byte for byte, words save more keystrokes than n-grams, which so go faster.
        """
        whole = data.vocabulary
        vocabulary = Vocabulary(
            whole.tokens[: math.ceil(share * len(whole.tokens))], whole.tokenizer
        )
        size = len(vocabulary)
        counts = data.counts[:size].copy()
        counts[UNKNOWN] += data.counts[size:].sum()
        by_turns = zip_longest(data.listed, filter(has_letter, whole.spellings[size:]))
        listed = [*dict.fromkeys(filter(None, chain.from_iterable(by_turns)))]
        smaller = replace(
            data,
            vocabulary=vocabulary,
            tokens=vocabulary.encoded,
            counts=counts,
            ngrams=data.ngrams and data.ngrams.commonest(share**2, size),
            listed=listed[: 2 * size],
        )
        network = self.with_rows(np.arange(size), smaller, schedule)
        gain = np.log(counts[UNKNOWN] / data.counts[UNKNOWN]) * (np.arange(size) == UNKNOWN)
        network.bias.assign_add(gain.astype(np.float32))
        return network, smaller

    def logits(self, hidden: tf.Tensor) -> tf.Tensor:
        """[rows, width] to [rows, vocabulary]."""
        table = tf.cast(self.output_table.value, self.compute_dtype)
        scores = tf.matmul(self._project(hidden), table, transpose_b=True)
        # Unlike a plain sum, this fuses with the product.
        return tf.nn.bias_add(tf.cast(scores, tf.float32), self.bias.value)

    def map_logits(
        self,
        function: Callable[[tf.Tensor, tf.Tensor], tf.Tensor],
        hidden: tf.Tensor,
        targets: tf.Tensor,
        columns: int,
    ) -> tf.Tensor:
        """The rows of `function(logits, targets)`, computed a piece at a time."""
        return in_pieces(
            lambda start, stop: function(self.logits(hidden[start:stop]), targets[start:stop]),
            tf.size(targets),
            lambda _: int(np.clip(_LOGITS_AT_ONCE // self.bias.shape[0], *_ROWS_AT_ONCE)),
            columns,
        )

    def learned_targets(self, block: Block) -> np.ndarray:
        """The block's ids, with padding where nothing is to be predicted."""
        if self.settings.text.predict_ends:
            return block.ids
        at_edge = (block.ids == BOUNDARY) | (np.roll(block.ids, 1) == BOUNDARY)
        return np.where(at_edge, PADDING, block.ids)

    def count_targets(self, block: Block) -> int:
        return int(np.count_nonzero(self.learned_targets(block)))

    def batch_targets(self, batch: Batch) -> tf.Tensor:
        return tf.math.count_nonzero(batch["targets"])

    def loss(self, hidden: tf.Tensor, targets: tf.Tensor, training: bool) -> Totals:
        if not training:
            parts = self.map_logits(
                lambda *piece: tf.stack(_full_totals(*piece))[None],
                hidden,
                targets,
                len(Totals._fields),
            )
            return Totals(*tf.unstack(tf.reduce_sum(parts, axis=0)))
        if not self.sampler:
            return _full_totals(self.logits(hidden), targets)
        hidden = self._project(hidden)
        words, corrections = self.sampler.draw()
        others = tf.matmul(hidden, self.rows(self.output_table, words, training), transpose_b=True)
        own = self.rows(self.output_table, targets, training), tf.gather(self.bias.value, targets)
        offsets = tf.gather(self.bias.value, words) + corrections
        return Totals(*sampled_totals(hidden, *own, others, offsets, targets, words))

    def _project(self, hidden: tf.Tensor) -> tf.Tensor:
        return self.projection(hidden) if self.projection else hidden
