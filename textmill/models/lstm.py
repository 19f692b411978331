"""Keras's LSTM, with faster loops for a CPU."""

from typing import Any

import keras
import tensorflow as tf

from textmill.models.fusing import fused

_MOST_UNROLLED = 64  # steps; a longer graph takes more time to build than it saves


@keras.saving.register_keras_serializable("textmill")  # Bidirectional copies a layer by its config
class FastLSTM(keras.layers.LSTM):
    """Keras's loop runs some seventy ops at every step. A mask may only pad on the right."""

    def inner_loop(
        self, sequences: tf.Tensor, initial_state: list, mask: Any, training: bool = False
    ) -> tuple:
        steps = sequences.shape[1]
        can_unroll = mask is None and steps is not None and steps <= _MOST_UNROLLED
        if self.use_cudnn or (training and not can_unroll):
            return super().inner_loop(sequences, initial_state, mask, training)
        by_step = tf.transpose(sequences[:, ::-1] if self.go_backwards else sequences, [1, 0, 2])
        if training:
            outputs, state = self._unrolled(by_step, *initial_state)
        else:
            outputs, state = self._in_one_op(by_step, mask, *initial_state)
        return state[0], tf.transpose(outputs, [1, 0, 2]), state

    def _unrolled(self, by_step: tf.Tensor, hidden: tf.Tensor, cell: tf.Tensor) -> tuple:
        """Only the recurrent product has to wait for the step before.

        The others happen once for all steps, in large products that a CPU does far better.
        """
        steps = by_step.shape[0]
        kernel, recurrent_kernel, bias = (tf.cast(w.value, by_step.dtype) for w in self.weights)
        projected = tf.nn.bias_add(tf.reshape(by_step, [-1, kernel.shape[0]]) @ kernel, bias)
        outputs, cell = _recur(projected, recurrent_kernel, hidden, cell, steps)
        outputs = tf.reshape(outputs, [steps, -1, self.units])
        return outputs, [outputs[-1], cell]

    def _in_one_op(
        self, by_step: tf.Tensor, mask: Any, hidden: tf.Tensor, cell: tf.Tensor
    ) -> tuple:
        """Any number of steps in one op, which knows only float32 and whose gradient is wrong."""
        kernel, recurrent_kernel, bias = (tf.cast(w.value, tf.float32) for w in self.weights)
        no_peephole = tf.zeros([self.units])
        found = tf.raw_ops.BlockLSTMV2(
            seq_len_max=tf.shape(by_step, tf.int64)[0],
            x=tf.cast(by_step, tf.float32),
            cs_prev=tf.cast(cell, tf.float32),
            h_prev=tf.cast(hidden, tf.float32),
            w=tf.concat([kernel, recurrent_kernel], 0),
            wci=no_peephole,
            wcf=no_peephole,
            wco=no_peephole,
            b=bias,
        )
        histories = [tf.cast(part, by_step.dtype) for part in (found.h, found.cs)]
        if mask is None:
            return histories[0], [history[-1] for history in histories]
        last = tf.math.count_nonzero(mask, axis=1, dtype=tf.int32) - 1
        places = tf.stack([last, tf.range(tf.size(last))], axis=1)
        return histories[0], [tf.gather_nd(history, places) for history in histories]


@fused
def _gates(projected: tf.Tensor, recurrent: tf.Tensor, cell: tf.Tensor) -> tuple:
    scores = tf.cast(projected, tf.float32) + tf.cast(recurrent, tf.float32)
    input_gate, forget_gate, cell_gate, output_gate = tf.split(scores, 4, axis=1)
    kept = tf.sigmoid(forget_gate) * tf.cast(cell, tf.float32)
    after = kept + tf.sigmoid(input_gate) * tf.tanh(cell_gate)
    return tf.cast(tf.sigmoid(output_gate) * tf.tanh(after), cell.dtype), tf.cast(after, cell.dtype)


def _recur(
    projected: tf.Tensor, kernel: tf.Tensor, hidden: tf.Tensor, cell: tf.Tensor, steps: int
) -> tuple[tf.Tensor, tf.Tensor]:
    """[steps * rows, 4 * width] to [steps * rows, width], and the last cell state."""

    @tf.custom_gradient
    def run(projected: tf.Tensor, kernel: tf.Tensor) -> tuple:
        parts, outputs, last_cell = tf.split(projected, steps), [hidden], cell
        for part in parts:
            last_hidden, last_cell = _gates(part, outputs[-1] @ kernel, last_cell)
            outputs.append(last_hidden)
        results = [tf.concat(outputs[1:], 0), last_cell]

        def gradients(*upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            of_projected = tf.concat(tf.gradients(results, parts, list(upstream)), 0)
            return of_projected, tf.matmul(tf.concat(outputs[:-1], 0), of_projected, True)

        return results, gradients

    return run(projected, kernel)
