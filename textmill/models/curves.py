"""Writes the learning curve for TensorBoard while training goes on."""

from collections.abc import Callable
from functools import cache

import tensorflow as tf

from textmill.schemas.card import CurvePoint

CurveWriter = Callable[[CurvePoint, int], None]  # a point, and the step at which it was measured


def curve_writer(folder: str | None) -> CurveWriter:
    """Each split is a run of its own, so TensorBoard draws the two on one chart."""

    @cache
    def writer(split: str) -> tf.summary.SummaryWriter:
        return tf.summary.create_file_writer(f"{folder}/{split}")

    def write(point: CurvePoint, step: int) -> None:
        for split, loss, accuracy in [
            ("train", point.loss, point.accuracy),
            ("validation", point.validation_loss, point.validation_accuracy),
        ]:
            if folder and loss is not None:
                with writer(split).as_default(step):  # leaving the block flushes it
                    tf.summary.scalar("loss", loss)
                    tf.summary.scalar("accuracy", accuracy)

    return write
