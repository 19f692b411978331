"""Saves training as it goes, so that a killed run resumes."""

import time
from collections.abc import Sequence

import tensorflow as tf
from pydantic import BaseModel

from textmill.schemas import events
from textmill.schemas.card import CurvePoint

SHORTEST_INTERVAL = 5.0  # seconds
_LARGEST_SHARE = 0.03  # of training time


class Position(BaseModel):
    """How far training has come."""

    epoch: int = 0
    batch: int = 0  # within the epoch
    steps: int = 0
    targets: float = 0
    seconds: float = 0
    sums: list[float] = [0, 0, 0]  # the batches' totals since the last point of the curve
    history: list[CurvePoint] = []
    best_loss: float | None = None
    validations_since_best: int = 0


def _verify(path: str) -> None:
    """Reading a tensor checks its checksum. A restore that failed would leave half of them set."""
    reader = tf.train.load_checkpoint(path)
    for name in reader.get_variable_to_shape_map():
        reader.get_tensor(name)


class Checkpoint:
    def __init__(self, path: str, variables: Sequence[tf.Variable]) -> None:
        self._position = tf.Variable(Position().model_dump_json())
        contents = tf.train.Checkpoint(variables=list(variables), position=self._position)
        self._manager = tf.train.CheckpointManager(contents, path, max_to_keep=1)
        self._due = time.monotonic() + SHORTEST_INTERVAL

    def restore(self) -> Position:
        try:
            if path := self._manager.latest_checkpoint:
                _verify(path)
        except (tf.errors.OpError, IndexError, RuntimeError):
            events.note("The checkpoint is damaged, so training starts over.")
            return Position()
        self._manager.restore_or_initialize()
        return Position.model_validate_json(self._position.numpy())

    def save_if_due(self, position: Position) -> None:
        started = time.monotonic()
        if started >= self._due:
            self._position.assign(position.model_dump_json())
            self._manager.save()
            spent = time.monotonic() - started
            self._due = started + max(SHORTEST_INTERVAL, spent / _LARGEST_SHARE)
