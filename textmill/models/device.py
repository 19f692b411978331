"""Where training runs, and in what precision."""

import re
from pathlib import Path
from typing import NamedTuple

import tensorflow as tf

_CPU_FEATURES = Path("/proc/cpuinfo")


class Engine(NamedTuple):
    dtype: str  # Keras's policy for the layers; weights are float32 under each
    cudnn: bool


PORTABLE = Engine("float32", cudnn=False)  # a graph traced with cuDNN would not load on a CPU


def describe() -> str:
    return "GPU" if tf.config.list_physical_devices("GPU") else "CPU"


def training_engine() -> Engine:
    if describe() == "GPU":
        return Engine("float32", cudnn=True)
    # Without these instructions bfloat16 is emulated, and slower than float32.
    if _CPU_FEATURES.exists() and re.search(r"\b(avx512|amx)_bf16\b", _CPU_FEATURES.read_text()):
        return Engine("mixed_bfloat16", cudnn=False)
    return PORTABLE
