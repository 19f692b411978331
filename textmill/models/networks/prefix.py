"""The language model that reads a window both ways."""

from collections.abc import Iterator

import keras
import numpy as np
import tensorflow as tf

from textmill.models.dataset import Block
from textmill.models.network import Batch, State, TokenIds, Totals
from textmill.models.networks.language_model import LanguageModel
from textmill.schemas import features
from textmill.schemas.card import Schedule
from textmill.schemas.settings import Settings
from textmill.text import ragged
from textmill.text.marks import BOUNDARY, PADDING
from textmill.text.ngrams import after_boundary, before_boundary, prefix_windows, windows_ending_at


class PrefixNetwork(LanguageModel):
    """Reads each prefix both ways. Over a whole record, it would see the word it must predict."""

    @classmethod
    def features(
        cls, texts: tf.Tensor, settings: Settings, token_ids: TokenIds
    ) -> dict[str, tf.RaggedTensor]:
        words, context = token_ids(texts), settings.model.context
        ids, windows = before_boundary(words), prefix_windows(after_boundary(words), context)
        flat = ragged.cut(tf.reshape(windows, [-1]), ids.row_splits * context)
        return {features.IDS: ids, features.PREFIXES: flat}

    def build_layers(self) -> int:
        self.stack, inputs = [], self.architecture.embedding
        for depth, width in enumerate(self.architecture.layers):
            more = depth + 1 < len(self.architecture.layers)
            one_way = self.recurrent(f"layer_{depth}", inputs, width, return_sequences=more)
            layer = keras.layers.Bidirectional(one_way, dtype=self.dtype_policy)
            layer.build((None, None, inputs))
            self.stack.append(layer)
            inputs = 2 * width
        return inputs

    def _run(self, windows: tf.Tensor, training: bool = False) -> tf.Tensor:
        """[rows, context] to [rows, width]."""
        windows = tf.ensure_shape(windows, [None, self.settings.model.context])
        x = self.dropout(self.rows(self.embedding, windows, training), training=training)
        for layer in self.stack:
            x = self.dropout(layer(x, training=training), training=training)
        return x

    def read_all(self, ids: tf.RaggedTensor) -> tf.Tensor:
        return self._run(prefix_windows(ids, self.settings.model.context))

    def read(self, ids: tf.RaggedTensor) -> tuple[tf.Tensor, State]:
        windows = windows_ending_at(ids, ids.row_limits() - 1, self.settings.model.context)
        return self._run(windows), [windows]

    def step(self, ids: tf.Tensor, state: State) -> tuple[tf.Tensor, State]:
        earlier = tf.where(ids[:, None] == BOUNDARY, PADDING, state[0][:, 1:])
        windows = tf.concat([earlier, ids[:, None]], axis=1)
        return self._run(windows), [windows]

    def batches(
        self, block: Block, schedule: Schedule, random: np.random.Generator
    ) -> Iterator[Batch]:
        order = random.permutation(np.flatnonzero(self.learned_targets(block)))
        for start in range(0, len(order), schedule.batch_size):
            chosen = order[start : start + schedule.batch_size]
            yield {"inputs": block.prefixes[chosen], "targets": block.ids[chosen]}

    def evaluate(self, batch: Batch, state: State, training: bool) -> tuple[Totals, State]:
        return self.loss(self._run(batch["inputs"], training), batch["targets"], training), state
