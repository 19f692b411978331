"""The next-word networks: one that reads forward, and one that reads a window both ways."""

from collections.abc import Callable, Iterator

import keras
import numpy as np
import tensorflow as tf

from textmill.models.dataset import Block
from textmill.models.device import Engine
from textmill.models.fusing import fused
from textmill.models.grouping import in_length_groups, in_pieces
from textmill.models.network import Batch, Network, State, Totals, cross_entropy
from textmill.models.softmax import WordSampler, sampled_totals
from textmill.schemas.card import Architecture, Schedule
from textmill.schemas.settings import Settings
from textmill.text.marks import BOUNDARY, PADDING
from textmill.text.ngrams import prefix_windows, windows_ending_at

_LOGITS_AT_ONCE = 6_000_000  # about what stays in a CPU's last cache

_scaled = fused(lambda x, factors: (x * tf.stop_gradient(factors),))


def _full_totals(logits: tf.Tensor, targets: tf.Tensor) -> Totals:
    return cross_entropy(logits, targets, tf.cast(targets != PADDING, tf.float32))


class NextWordNetwork(Network):
    """Embedding, then a subclass's recurrent layers, then a softmax over the vocabulary."""

    def __init__(
        self,
        settings: Settings,
        architecture: Architecture,
        engine: Engine,
        counts: np.ndarray,
        samples: int = 0,
    ) -> None:
        super().__init__(settings, architecture, engine)
        words, width = len(counts), self.build_layers()
        self.embedding = self.add_table("embedding", (words, architecture.embedding), 0.1)
        self.projection = None
        if not settings.model.tied:
            self.output_table = self.add_table("output", (words, width), 0.1)
        else:
            self.output_table = self.embedding
            if width != architecture.embedding:
                self.projection = self.dense(width, architecture.embedding, use_bias=False)
        # Starting from the word frequencies spares training the time to find them.
        self.bias = self.add_table("bias", (words,), 0)
        self.bias.assign(np.log(np.maximum(counts, 1e-6) / counts.sum()))
        self.sampler = WordSampler(counts, samples) if 0 < samples < words else None

    def build_layers(self) -> int:
        """Make the recurrent layers, and return the width of their output."""
        raise NotImplementedError

    def read_all(self, ids: tf.RaggedTensor) -> tf.Tensor:
        """What the network knows after each id, every row from a fresh state: [ids, width]."""
        raise NotImplementedError

    def read(self, ids: tf.RaggedTensor) -> tuple[tf.Tensor, State]:
        """What it knows after each whole row, [rows, width], and the state to `step` from."""
        raise NotImplementedError

    def step(self, ids: tf.Tensor, state: State) -> tuple[tf.Tensor, State]:
        """Read one more id in each row."""
        raise NotImplementedError

    def tables(self) -> dict[str, keras.Variable]:
        return {table.name: table for table in (self.embedding, self.output_table, self.bias)}

    def logits(self, known: tf.Tensor) -> tf.Tensor:
        """[rows, width] to [rows, vocabulary]."""
        table = tf.cast(self.output_table.value, self.compute_dtype)
        scores = tf.matmul(self._project(known), table, transpose_b=True)
        # Unlike a plain sum, this fuses with the product.
        return tf.nn.bias_add(tf.cast(scores, tf.float32), self.bias.value)

    def map_logits(
        self,
        function: Callable[[tf.Tensor, tf.Tensor], tf.Tensor],
        known: tf.Tensor,
        targets: tf.Tensor,
        columns: int,
    ) -> tf.Tensor:
        """The rows of `function(logits, targets)`, computed a piece at a time."""
        return in_pieces(
            lambda start, stop: function(self.logits(known[start:stop]), targets[start:stop]),
            tf.size(targets),
            lambda _: max(64, _LOGITS_AT_ONCE // self.bias.shape[0]),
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

    def loss(self, known: tf.Tensor, targets: tf.Tensor, training: bool) -> Totals:
        if not training:
            parts = self.map_logits(
                lambda *piece: tf.stack(_full_totals(*piece))[None],
                known,
                targets,
                len(Totals._fields),
            )
            return Totals(*tf.unstack(tf.reduce_sum(parts, axis=0)))
        if not self.sampler:
            return _full_totals(self.logits(known), targets)
        known = self._project(known)
        words, corrections = self.sampler.draw()
        others = tf.matmul(known, self.rows(self.output_table, words, training), transpose_b=True)
        own = self.rows(self.output_table, targets, training), tf.gather(self.bias.value, targets)
        offsets = tf.gather(self.bias.value, words) + corrections
        return Totals(*sampled_totals(known, *own, others, offsets, targets, words))

    def _project(self, known: tf.Tensor) -> tf.Tensor:
        return self.projection(known) if self.projection else known


class ForwardNetwork(NextWordNetwork):
    """Trains on text laid end to end: every position is a target, and there is no padding."""

    def build_layers(self) -> int:
        widths = [self.architecture.embedding, *self.architecture.layers]
        self.stack = [
            self.recurrent(inputs, width, return_sequences=True, return_state=True)
            for inputs, width in zip(widths, self.architecture.layers, strict=False)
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
        known, _ = self._run(ids.to_tensor(), self.fresh_state(ids.nrows(tf.int32)))
        return tf.boolean_mask(known, tf.sequence_mask(ids.row_lengths()))

    def read(self, ids: tf.RaggedTensor) -> tuple[tf.Tensor, State]:
        widths = [self.architecture.layers[-1], *(part.shape[1] for part in self.fresh_state(1))]

        def read_group(group: tf.RaggedTensor) -> tf.Tensor:
            fresh, lengths = self.fresh_state(group.nrows(tf.int32)), group.row_lengths()
            known, state = self._run(group.to_tensor(), fresh, mask=tf.sequence_mask(lengths))
            return tf.concat([tf.gather(known, lengths - 1, batch_dims=1), *state], axis=1)

        known, *state = tf.split(in_length_groups(read_group, ids, sum(widths)), widths, axis=1)
        return known, state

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

    def measure(self, batch: Batch, state: State, training: bool) -> tuple[Totals, State]:
        # Served records start from a fresh state, so rows that open on a record do too.
        carries = tf.cast(batch["inputs"][:, :1] != BOUNDARY, self.compute_dtype)
        known, state = self._run(batch["inputs"], [part * carries for part in state], training)
        known = tf.reshape(known, [-1, known.shape[-1]])
        return self.loss(known, tf.reshape(batch["targets"], [-1]), training), state


class PrefixNetwork(NextWordNetwork):
    """Reads each prefix both ways. Over a whole record, it would see the word it must predict."""

    def build_layers(self) -> int:
        self.stack, inputs = [], self.architecture.embedding
        for depth, width in enumerate(self.architecture.layers, start=1):
            more = depth < len(self.architecture.layers)
            one_way = self.recurrent(inputs, width, return_sequences=more)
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

    def measure(self, batch: Batch, state: State, training: bool) -> tuple[Totals, State]:
        return self.loss(self._run(batch["inputs"], training), batch["targets"], training), state
