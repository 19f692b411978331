"""Large constants, as variables. An export then holds each once, for all its signatures."""

import numpy as np
import tensorflow as tf


def stored(values: np.ndarray, dtype: type = np.int32) -> tf.Variable:
    return tf.Variable(values.astype(dtype), trainable=False)


def narrow(values: np.ndarray) -> tf.Variable:
    """In as few bytes as they need."""
    fitting = (kind for kind in (np.uint8, np.int16) if values.max() <= np.iinfo(kind).max)
    return stored(values, next(fitting, np.int32))


def take(table: tf.Variable, places: tf.Tensor) -> tf.Tensor:
    """Whole numbers come as int32, however they are stored."""
    # Once a variable itself has been gathered from, each read of the whole of it is a copy.
    found = tf.gather(tf.convert_to_tensor(table), places)
    return tf.cast(found, tf.int32) if found.dtype.is_integer else found
