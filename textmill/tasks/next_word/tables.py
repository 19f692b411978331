"""Large constants, as variables. An export then holds each once, for all its signatures."""

import numpy as np
import tensorflow as tf


def stored(values: np.ndarray, dtype: type = np.int32) -> tf.Variable:
    return tf.Variable(values.astype(dtype), trainable=False)


def take(table: tf.Variable, places: tf.Tensor) -> tf.Tensor:
    # Once a variable itself has been gathered from, each read of the whole of it is a copy.
    return tf.gather(tf.convert_to_tensor(table), places)
