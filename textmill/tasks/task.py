"""The part of a task that the pipeline's components call."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Any

import numpy as np
import tensorflow as tf

from textmill.models.dataset import Block
from textmill.models.export import Signatures
from textmill.models.network import TrainingData
from textmill.schemas.card import Schedule
from textmill.schemas.registry import TASKS
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Comparison

Outputs = Mapping[str, np.ndarray]
"""A signature's outputs, with a row for each record."""


class Task(ABC):
    signature = "serving_default"
    """The one that test records are put through."""

    @abstractmethod
    def signatures(
        self, network: Any, data: TrainingData, schedule: Schedule, validation: Block | None
    ) -> Signatures:
        """For a trained network, of one of the classes that the task's spec lists."""

    @abstractmethod
    def sums(self, label: str, outputs: Outputs) -> Mapping[Any, float]:
        """Over some test records that have one label. The Evaluator adds them up, by key."""

    @abstractmethod
    def metrics(self, sums: Counter) -> tuple[dict[str, Any], Comparison]:
        """And the comparison with the trivial model. The sums include `records`."""

    @abstractmethod
    def costs(self, outputs: Outputs, labels: Sequence[str]) -> np.ndarray:
        """How badly a model did on each record. The gate pairs them with the served model's."""

    def cost_scale(self, records: int, served_cost: float) -> float:
        """What a difference in cost is a share of."""
        return served_cost

    def try_out(
        self, model: tf.Module, examples_uri: str, settings: Settings
    ) -> tuple[dict[str, float], dict[str, Any]]:
        """Use the candidate as its users will. Gives more metrics, and values for the report."""
        return {}, {}

    def objection(self, metrics: Mapping[str, Any], settings: Settings) -> str | None:
        """Why the candidate must not be pushed, whatever other models score."""
        return None


def load_task(name: str) -> Task:
    return resolve_name(TASKS[name].path)()
