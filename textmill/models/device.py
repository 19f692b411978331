"""Where training runs, and in what precision."""

import tensorflow as tf
from numpy._core._multiarray_umath import __cpu_features__


def describe() -> str:
    return "GPU" if tf.config.list_physical_devices("GPU") else "CPU"


def training_dtype() -> str:
    """Keras's policy for the layers. Weights are float32 under all of them."""
    import os
    return os.environ.get("DT", "float32")
