"""What the training loop needs from a network."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from textmill.models.dataset import Block
from textmill.models.device import Engine
from textmill.models.lstm import FastLSTM
from textmill.schemas.card import Architecture, Schedule
from textmill.schemas.settings import Settings

Batch = dict[str, Any]
State = list[tf.Tensor]


class Totals(NamedTuple):
    """Sums over a batch's targets."""

    loss: tf.Tensor
    correct: tf.Tensor
    targets: tf.Tensor


def cross_entropy(logits: tf.Tensor, answers: tf.Tensor, weights: tf.Tensor) -> Totals:
    """logits: [targets, choices]; answers and weights: [targets]."""
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(answers, logits)
    correct = tf.gather(logits, answers, batch_dims=1) >= tf.reduce_max(logits, axis=1)
    return Totals(
        loss=tf.reduce_sum(losses * weights),
        correct=tf.reduce_sum(tf.cast(correct, tf.float32) * weights),
        targets=tf.reduce_sum(weights),
    )


class Network(keras.Layer):
    """A network knows how to batch its records and what its loss is."""

    def __init__(self, settings: Settings, architecture: Architecture, engine: Engine) -> None:
        super().__init__(dtype=engine.dtype)
        self.engine = engine
        self.strategy = tf.distribute.get_strategy()  # the one in whose scope it is built
        self.settings = settings
        self.architecture = architecture
        self.dropout = keras.layers.Dropout(architecture.dropout, dtype=engine.dtype)
        self.built = True  # subclasses build their parts as they make them

    def add_table(self, name: str, shape: tuple[int, ...], spread: float) -> keras.Variable:
        """A weight with a row for each token, of which a step reads and updates only a few."""
        initializer = keras.initializers.RandomUniform(-spread, spread)
        return self.add_weight(shape, initializer, name=name, autocast=False)

    def rows(self, table: keras.Variable, ids: tf.Tensor, training: bool = False) -> tf.Tensor:
        # Once a variable itself has been gathered from, each read of the whole of it is a copy.
        source = table.value if training else tf.convert_to_tensor(table.value)
        return tf.cast(tf.gather(source, ids), self.compute_dtype)

    def dense(self, inputs: int, outputs: int, **options: Any) -> keras.layers.Dense:
        layer = keras.layers.Dense(outputs, dtype=self.dtype_policy, **options)
        layer.build((None, inputs))
        return layer

    def recurrent(self, inputs: int, width: int, **options: Any) -> keras.layers.RNN:
        kind = keras.layers.GRU if self.settings.network == "gru" else FastLSTM
        # Keras's defaults meet cuDNN's conditions.
        use_cudnn = "auto" if self.engine.cudnn else False
        layer = kind(width, use_cudnn=use_cudnn, dtype=self.dtype_policy, **options)
        layer.build((None, None, inputs))
        return layer

    def tables(self) -> dict[str, keras.Variable]:
        """The weights that have a row for each token."""
        raise NotImplementedError

    def batches(
        self, block: Block, schedule: Schedule, random: np.random.Generator
    ) -> Iterator[Batch]:
        raise NotImplementedError

    def count_targets(self, block: Block) -> int:
        raise NotImplementedError

    def batch_targets(self, batch: Batch) -> tf.Tensor:
        raise NotImplementedError

    def take_rows(self, batch: Batch, rows: slice) -> Batch:
        return {name: values[rows] for name, values in batch.items()}

    def fresh_state(self, rows: int | tf.Tensor) -> State:
        """What carries from one training batch to the next."""
        return []

    def measure(self, batch: Batch, state: State, training: bool) -> tuple[Totals, State]:
        raise NotImplementedError
