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


def _adam(own: list[tf.Tensor], gradient: tf.Tensor, *factors: tf.Tensor) -> list[tf.Tensor]:
    """`own` is the weight, its mean square, and with momentum its mean."""
    (weight, square, *means), (momentum, clip, kept, size) = own, factors
    gradient *= clip
    means = [momentum * mean + (1 - momentum) * gradient for mean in means]
    square = _BETA_2 * square + (1 - _BETA_2) * tf.square(gradient)
    direction = (means[0] if means else gradient) * tf.math.rsqrt(square + _EPSILON**2)
    return [kept * weight - size * direction, square, *means]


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
        count = 2 if momentum else 1
        self._moments = [[tf.Variable(tf.zeros_like(w)) for _ in range(count)] for w in weights]
        self.variables = [self._steps, *tf.nest.flatten(self._moments)]

    def apply(self, gradients: Sequence[tf.Tensor | tf.IndexedSlices], rate: tf.Tensor) -> None:
        steps = self._steps.assign_add(1)
        size = rate * tf.sqrt(1 - _BETA_2**steps) / (1 - self._momentum**steps)
        merged = [_merge_rows(gradient) for gradient in gradients]
        clip = _LARGEST_NORM / tf.maximum(tf.linalg.global_norm(merged), _LARGEST_NORM)
        for gradient, weight, moments in zip(merged, self._weights, self._moments, strict=True):
            kept = 1 - rate * (self._weight_decay if weight.shape.rank > 1 else 0)  # not biases
            own, factors = [weight, *moments], (self._momentum, clip, kept, size)
            if isinstance(gradient, tf.IndexedSlices):
                rows = [tf.gather(variable, gradient.indices) for variable in own]
                for variable, new in zip(own, _adam(rows, gradient.values, *factors), strict=True):
                    variable.scatter_update(tf.IndexedSlices(new, gradient.indices))
            else:
                whole = [variable.value() for variable in own]
                for variable, new in zip(own, _fused_adam(whole, gradient, *factors), strict=True):
                    variable.assign(new)
