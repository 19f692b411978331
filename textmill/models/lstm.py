"""Keras's LSTM, with a faster loop for training on a CPU."""

from typing import Any

import keras
import tensorflow as tf

_MOST_UNROLLED = 64  # steps; a longer graph takes more time to build than it saves


@keras.saving.register_keras_serializable("textmill")  # Bidirectional copies a layer by its config
class UnrolledLSTM(keras.layers.LSTM):
    """Keras multiplies by both kernels at every step, and again for their gradients.

    Only the recurrent product has to wait for the step before. Here the others each happen once,
    for all steps, in a large product that a CPU does far more efficiently.
    """

    def inner_loop(
        self, sequences: tf.Tensor, initial_state: list, mask: Any, training: bool = False
    ) -> tuple:
        steps = sequences.shape[1]
        if self.use_cudnn or steps is None or steps > _MOST_UNROLLED or mask is not None:
            return super().inner_loop(sequences, initial_state, mask, training)
        kernel, recurrent_kernel, bias = (tf.cast(w.value, sequences.dtype) for w in self.weights)
        by_step = tf.transpose(sequences[:, ::-1] if self.go_backwards else sequences, [1, 0, 2])
        projected = tf.nn.bias_add(tf.reshape(by_step, [-1, kernel.shape[0]]) @ kernel, bias)
        output, memory = initial_state
        outputs, memory = _recur(projected, recurrent_kernel, output, memory, steps)
        outputs = tf.reshape(outputs, [steps, -1, self.units])
        return outputs[-1], tf.transpose(outputs, [1, 0, 2]), [outputs[-1], memory]


def _recur(
    projected: tf.Tensor, kernel: tf.Tensor, output: tf.Tensor, memory: tf.Tensor, steps: int
) -> tuple[tf.Tensor, tf.Tensor]:
    """[steps * rows, 4 * width] to [steps * rows, width], and the last memory."""

    @tf.custom_gradient
    def run(projected: tf.Tensor, kernel: tf.Tensor) -> tuple:
        parts, outputs, last_memory = tf.split(projected, steps), [output], memory
        for part in parts:
            enter, forget, new, show = tf.split(part + outputs[-1] @ kernel, 4, axis=1)
            last_memory = tf.sigmoid(forget) * last_memory + tf.sigmoid(enter) * tf.tanh(new)
            outputs.append(tf.sigmoid(show) * tf.tanh(last_memory))
        results = [tf.concat(outputs[1:], 0), last_memory]

        def gradients(*upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            of_projected = tf.concat(tf.gradients(results, parts, list(upstream)), 0)
            return of_projected, tf.matmul(tf.concat(outputs[:-1], 0), of_projected, True)

        return results, gradients

    return run(projected, kernel)
