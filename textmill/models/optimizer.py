"""AdamW that touches only the table rows a step used. Keras's rewrites the whole table."""

from collections.abc import Sequence

import tensorflow as tf

_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-8
_LARGEST_NORM = 1.0


def _merge_rows(gradient: tf.Tensor | tf.IndexedSlices) -> tf.Tensor | tf.IndexedSlices:
    if not isinstance(gradient, tf.IndexedSlices):
        return gradient
    rows, positions = tf.unique(gradient.indices)
    sums = tf.math.unsorted_segment_sum(gradient.values, positions, tf.size(rows))
    return tf.IndexedSlices(sums, rows)


class LazyAdam:
    def __init__(self, weights: Sequence[tf.Variable], weight_decay: float) -> None:
        self._weights = weights
        self._weight_decay = weight_decay
        self._steps = tf.Variable(0.0)
        self._means = [tf.Variable(tf.zeros_like(weight)) for weight in weights]
        self._squares = [tf.Variable(tf.zeros_like(weight)) for weight in weights]
        self.variables = [self._steps, *self._means, *self._squares]

    def apply(self, gradients: Sequence[tf.Tensor | tf.IndexedSlices], rate: tf.Tensor) -> None:
        steps = self._steps.assign_add(1)
        size = rate * tf.sqrt(1 - _BETA_2**steps) / (1 - _BETA_1**steps)
        clipped, _ = tf.clip_by_global_norm([_merge_rows(g) for g in gradients], _LARGEST_NORM)
        for gradient, *own in zip(clipped, self._weights, self._means, self._squares, strict=True):
            rows = gradient.indices if isinstance(gradient, tf.IndexedSlices) else None
            values = gradient if rows is None else gradient.values
            weight, mean, square = own if rows is None else [tf.gather(v, rows) for v in own]
            mean = _BETA_1 * mean + (1 - _BETA_1) * values
            square = _BETA_2 * square + (1 - _BETA_2) * tf.square(values)
            kept = 1 - rate * self._weight_decay if weight.shape.rank > 1 else 1  # not biases
            weight = kept * weight - size * mean * tf.math.rsqrt(square + _EPSILON**2)
            for variable, new in zip(own, (weight, mean, square), strict=True):
                if rows is None:
                    variable.assign(new)
                else:
                    variable.scatter_update(tf.IndexedSlices(new, rows))
