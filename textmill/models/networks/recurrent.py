"""A classifier on recurrent layers, one way or both."""

from typing import Any

import tensorflow as tf

from textmill.models.network import TrainingData
from textmill.models.networks.embedding import EmbeddingClassifier
from textmill.schemas.settings import Settings


class RecurrentClassifier(EmbeddingClassifier):
    """Takes each unit's peak over the record, which learns far sooner than its last value."""

    pads = True

    @classmethod
    def defaults(cls, settings: Settings, data: TrainingData) -> dict[str, Any]:
        return super().defaults(settings, data) | {"layers": [64]}

    def build_layers(self) -> int:
        directions = ["forward_", "backward_"] if self.settings.model.bidirectional else [""]
        self.stack, inputs = [], self.architecture.embedding
        for depth, width in enumerate(self.architecture.layers):
            names = [f"{direction}layer_{depth}" for direction in directions]
            self.stack.append(
                [self.recurrent(name, inputs, width, return_sequences=True) for name in names]
            )
            inputs = len(directions) * width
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
