"""Converts a function of numbers to LiteRT: built-in ops alone, and int8 weights."""

from collections.abc import Callable
from typing import Any, NamedTuple

import tensorflow as tf

from textmill.models.export import concrete
from textmill.workarounds.litert_alignment import aligned


class Lite(NamedTuple):
    """LiteRT.js passes only int32 and float32, in fixed shapes."""

    function: Callable[..., dict[str, tf.Tensor]]
    inputs: list[tf.TensorSpec]
    text: dict[str, Any]
    """What a loader needs to know, to make those inputs."""


def convert(lite: Lite) -> bytes:
    function = concrete(lite.function, *lite.inputs)
    holder = tf.Module()
    holder.variables_ = list(function.variables)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([function], holder)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    # With a scale for each row, a tied embedding would be stored twice: a lookup takes only one.
    converter._experimental_disable_per_channel = True
    return aligned(converter.convert())
