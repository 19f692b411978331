"""The language model that reads forward."""

from collections.abc import Iterator
from itertools import pairwise

import keras
import numpy as np
import tensorflow as tf

from textmill.models.dataset import Block
from textmill.models.fusing import fused
from textmill.models.grouping import in_length_groups
from textmill.models.network import Batch, State, TokenIds, Totals
from textmill.models.networks.language_model import LanguageModel
from textmill.schemas import features
from textmill.schemas.card import Schedule
from textmill.schemas.settings import Settings
from textmill.text.marks import BOUNDARY
from textmill.text.ngrams import before_boundary

_scaled = fused(lambda x, factors: (x * tf.stop_gradient(factors),))


class ForwardNetwork(LanguageModel):
    """Trains on text laid end to end: every position is a target, and there is no padding."""

    @classmethod
    def features(
        cls, texts: tf.Tensor, settings: Settings, token_ids: TokenIds
    ) -> dict[str, tf.RaggedTensor]:
        # Laid end to end, a record's targets shifted by one are its inputs.
        return {features.IDS: before_boundary(token_ids(texts))}

    def build_layers(self) -> int:
        widths = [self.architecture.embedding, *self.architecture.layers]
        self.stack = [
            self.recurrent(f"layer_{depth}", *sizes, return_sequences=True, return_state=True)
            for depth, sizes in enumerate(pairwise(widths))
        ]
        return widths[-1]

    def fresh_state(self, rows: int | tf.Tensor) -> State:
        return [part for layer in self.stack for part in layer.get_initial_state(rows)]

    def _layers_with(self, state: State) -> Iterator[tuple[keras.layers.RNN, State]]:
        parts = len(state) // len(self.stack)
        for index, layer in enumerate(self.stack):
            yield layer, state[index * parts : (index + 1) * parts]

    def _run(
        self, ids: tf.Tensor, state: State, training: bool = False, mask: tf.Tensor | None = None
    ) -> tuple[tf.Tensor, State]:
        """[rows, steps] to [rows, steps, width]."""
        x = self._drop_units(self.rows(self.embedding, ids, training), training)
        after: State = []
        for layer, before in self._layers_with(state):
            x, *parts = layer(x, initial_state=before, mask=mask, training=training)
            x = self._drop_units(x, training)
            after += parts
        return x, after

    def _drop_units(self, x: tf.Tensor, training: bool) -> tf.Tensor:
        """A row loses the same units at every step, which takes far fewer random numbers."""
        if not (training and self.architecture.dropout):
            return x
        return _scaled(x, self.dropout(tf.ones_like(x[:, :1]), training=True))[0]

    def read_all(self, ids: tf.RaggedTensor) -> tf.Tensor:
        hidden, _ = self._run(ids.to_tensor(), self.fresh_state(ids.nrows(tf.int32)))
        return tf.boolean_mask(hidden, tf.sequence_mask(ids.row_lengths()))

    def read(self, ids: tf.RaggedTensor) -> tuple[tf.Tensor, State]:
        widths = [self.architecture.layers[-1], *(part.shape[1] for part in self.fresh_state(1))]

        def read_group(group: tf.RaggedTensor) -> tf.Tensor:
            fresh, lengths = self.fresh_state(group.nrows(tf.int32)), group.row_lengths()
            hidden, state = self._run(group.to_tensor(), fresh, mask=tf.sequence_mask(lengths))
            return tf.concat([tf.gather(hidden, lengths - 1, batch_dims=1), *state], axis=1)

        # One row is the usual request, and it needs no sorting and no loop.
        joined = tf.cond(
            ids.nrows() == 1,
            lambda: read_group(ids),
            lambda: in_length_groups(read_group, ids, sum(widths)),
        )
        hidden, *state = tf.split(joined, widths, axis=1)
        return hidden, state

    def step(self, ids: tf.Tensor, state: State) -> tuple[tf.Tensor, State]:
        x = self.rows(self.embedding, ids)
        after: State = []
        for layer, before in self._layers_with(state):
            x, parts = layer.cell(x, before)
            after += parts
        return x, after

    def batches(
        self, block: Block, schedule: Schedule, random: np.random.Generator
    ) -> Iterator[Batch]:
        block = block.take(random.permutation(len(block.counts)))
        rows, window = schedule.batch_size, schedule.window
        length = -(-len(block.ids) // (rows * window)) * window

        def lay_out(stream: np.ndarray) -> np.ndarray:
            return np.pad(stream, (0, rows * length - len(stream))).reshape(rows, length)

        inputs, targets = lay_out(np.roll(block.ids, 1)), lay_out(self.learned_targets(block))
        for start in range(0, length, window):
            columns = slice(start, start + window)
            yield {"inputs": inputs[:, columns], "targets": targets[:, columns]}

    def evaluate(self, batch: Batch, state: State, training: bool) -> tuple[Totals, State]:
        # Served records start from a fresh state, so rows that open on a record do too.
        carries = tf.cast(batch["inputs"][:, :1] != BOUNDARY, self.compute_dtype)
        hidden, state = self._run(batch["inputs"], [part * carries for part in state], training)
        hidden = tf.reshape(hidden, [-1, hidden.shape[-1]])
        return self.loss(hidden, tf.reshape(batch["targets"], [-1]), training), state
