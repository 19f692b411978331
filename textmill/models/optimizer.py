"""AdamW that touches only the table rows a step used. Keras's rewrites the whole table."""

from collections.abc import Sequence

import tensorflow as tf

_BETA_2, _EPSILON = 0.999, 1e-8
_LARGEST_NORM = 1.0


def _merge_rows(gradient: tf.Tensor | tf.IndexedSlices) -> tf.Tensor | tf.IndexedSlices:
    if not isinstance(gradient, tf.IndexedSlices):
        return gradient
    rows, positions = tf.unique(gradient.indices)
    sums = tf.math.unsorted_segment_sum(gradient.values, positions, tf.size(rows))
    return tf.IndexedSlices(sums, rows)


def _adam(
    weight: tf.Tensor, mean: tf.Tensor, square: tf.Tensor, gradient: tf.Tensor, *factors: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    momentum, clip, kept, size = factors
    mean = momentum * mean + ((1 - momentum) * clip) * gradient
    square = _BETA_2 * square + ((1 - _BETA_2) * clip**2) * tf.square(gradient)
    return kept * weight - size * mean * tf.math.rsqrt(square + _EPSILON**2), mean, square


# Not for the rows of a table: their number changes, and XLA would compile for each.
_fused_adam = tf.function(_adam, jit_compile=True, autograph=False)


class LazyAdam:
    def __init__(
        self, weights: Sequence[tf.Variable], weight_decay: float, momentum: float
    ) -> None:
        self._weights = weights
        self._weight_decay = weight_decay
        self._momentum = momentum
        self._steps = tf.Variable(0.0)
        self._means = [tf.Variable(tf.zeros_like(weight)) for weight in weights]
        self._squares = [tf.Variable(tf.zeros_like(weight)) for weight in weights]
        self.variables = [self._steps, *self._means, *self._squares]

    def apply(self, gradients: Sequence[tf.Tensor | tf.IndexedSlices], rate: tf.Tensor) -> None:
        steps = self._steps.assign_add(1)
        size = rate * tf.sqrt(1 - _BETA_2**steps) / (1 - self._momentum**steps)
        merged = [_merge_rows(gradient) for gradient in gradients]
        clip = _LARGEST_NORM / tf.maximum(tf.linalg.global_norm(merged), _LARGEST_NORM)
        for gradient, *own in zip(merged, self._weights, self._means, self._squares, strict=True):
            kept = 1 - rate * (self._weight_decay if own[0].shape.rank > 1 else 0)  # not biases
            factors = self._momentum, clip, kept, size
            if isinstance(gradient, tf.IndexedSlices):
                rows = [tf.gather(variable, gradient.indices) for variable in own]
                for variable, new in zip(own, _adam(*rows, gradient.values, *factors), strict=True):
                    variable.scatter_update(tf.IndexedSlices(new, gradient.indices))
            else:
                whole = [variable.value() for variable in own]
                for variable, new in zip(own, _fused_adam(*whole, gradient, *factors), strict=True):
                    variable.assign(new)
