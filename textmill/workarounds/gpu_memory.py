"""At its first op, TensorFlow opens every GPU that it sees, and then takes nearly all its memory.

What it sees is fixed for the life of a process (`tf.config.set_visible_devices`), so textmill's
processes hide the GPUs, and training gets a process of its own.
"""

import os
import sys

_VISIBLE = "CUDA_VISIBLE_DEVICES"
_given: dict[str, str] = {}  # the environment, from before the GPUs were hidden


def hide_gpus() -> None:
    """From this process, before its first op, and from those that it starts."""
    if not _given:
        _given.update(os.environ)
    os.environ[_VISIBLE] = "-1"
    if tf := sys.modules.get("tensorflow"):  # CUDA may have read the variable already
        tf.config.set_visible_devices([], "GPU")


def gpus_are_hidden() -> bool:
    return bool(_given)


def environment_with_gpus() -> dict[str, str]:
    return _given or dict(os.environ)


def variables_to_show(gpus: int) -> dict[str, str]:
    """For a process that takes the first of the user's GPUs, and only the memory that it needs."""
    given = environment_with_gpus()
    allowed = given[_VISIBLE].split(",") if _VISIBLE in given else [*map(str, range(gpus))]
    growth = "TF_FORCE_GPU_ALLOW_GROWTH"
    return {_VISIBLE: ",".join(allowed[:gpus]), growth: given.get(growth, "true")}
