"""XLA for runs of element-wise ops only. Its matrix products are slower than oneDNN's."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf


def fused(function: Callable[..., Any]) -> Callable[..., Any]:
    """One pass over memory for the function, and one for its gradient, which computes it again."""

    def gradients(inputs: tuple, upstream: tuple) -> list:
        floats = [value for value in inputs if value.dtype.is_floating]
        with tf.GradientTape() as tape:
            tape.watch(floats)
            outputs = tf.nest.flatten(function(*inputs))
        return tape.gradient(outputs, floats, list(upstream))

    forward, backward = (
        tf.function(one, jit_compile=True, autograph=False) for one in (function, gradients)
    )

    @tf.custom_gradient
    def run(*inputs: tf.Tensor) -> tuple:
        def gradient(*upstream: tf.Tensor) -> list:
            found = iter(backward(inputs, upstream))
            return [next(found) if value.dtype.is_floating else None for value in inputs]

        return forward(*map(tf.stop_gradient, inputs)), gradient

    return run
