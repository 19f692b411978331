"""Where training runs, and in what precision."""

import re
from pathlib import Path
from typing import NamedTuple

import tensorflow as tf

from textmill.schemas.errors import InputError
from textmill.schemas.settings import Settings

_CPU_FEATURES = Path("/proc/cpuinfo")
_FIRST_WITH_TENSOR_CORES = (7, 0)  # on earlier GPUs float16 is no faster
_FIRST_WITH_KERNELS = (6, 0)  # in TensorFlow's build_info; it lists older GPUs, then ignores them


class DevicePolicy(NamedTuple):
    dtype: str  # Keras's policy for the layers; weights are float32 under each
    cudnn: bool
    devices: tuple[str, ...] = ("CPU:0",)

    def strategy(self) -> tf.distribute.Strategy:
        if len(self.devices) == 1:
            return tf.distribute.OneDeviceStrategy(self.devices[0])
        # NCCL, the default, cannot add up gradients that hold only a few rows of a table.
        return tf.distribute.MirroredStrategy(self.devices, tf.distribute.ReductionToOneDevice())

    def describe(self) -> str:
        kind = self.devices[0].partition(":")[0]
        return kind if len(self.devices) == 1 else f"{len(self.devices)} {kind}s"


PORTABLE = DevicePolicy("float32", cudnn=False)  # a graph traced with cuDNN would not load on a CPU


def training_policy(settings: Settings) -> DevicePolicy:
    wanted = settings.training
    if not settings.network_spec.uses_gpu:
        return PORTABLE
    gpus = tf.config.list_physical_devices("GPU")[: 0 if wanted.device == "cpu" else wanted.gpus]
    insists = wanted.device == "gpu" or wanted.gpus > 1
    if insists and len(gpus) < wanted.gpus:
        asked = "a GPU" if wanted.gpus == 1 else f"{wanted.gpus} GPUs"
        raise InputError(
            f"The settings ask for {asked}, and TensorFlow finds {len(gpus) or 'none'}. Check "
            "`nvidia-smi` and install textmill[gpu], or change training.device and training.gpus."
        )
    if gpus:
        oldest, name = min(map(_generation, gpus))
        if oldest >= _FIRST_WITH_KERNELS:
            dtype = "mixed_float16" if oldest >= _FIRST_WITH_TENSOR_CORES else "float32"
            return DevicePolicy(dtype, True, tuple(f"GPU:{n}" for n in range(len(gpus))))
        if insists:
            raise InputError(
                f"TensorFlow has no kernels for the {name}. It needs compute capability 6.0, as in "
                "a P100. Choose another GPU with CUDA_VISIBLE_DEVICES, or set training.device=cpu."
            )
    # Without these instructions bfloat16 is emulated, and slower than float32.
    if _CPU_FEATURES.exists() and re.search(r"\b(avx512|amx)_bf16\b", _CPU_FEATURES.read_text()):
        return DevicePolicy("mixed_bfloat16", cudnn=False)
    return PORTABLE


def _generation(gpu: tf.config.PhysicalDevice) -> tuple[tuple[int, int], str]:
    """Only NVIDIA's have a compute capability."""
    details = tf.config.experimental.get_device_details(gpu)
    return details.get("compute_capability", _FIRST_WITH_KERNELS), details.get("device_name", "GPU")
