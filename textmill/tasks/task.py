"""The part of a task that the pipeline's components call."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Any

import numpy as np

from textmill.corpus.packs import Pack
from textmill.evaluation.comparison import Estimate
from textmill.evaluation.pairing import Paired
from textmill.evaluation.predictor import Outputs, Predictor
from textmill.models.export import Signatures
from textmill.models.lite import Lite
from textmill.models.network import HeldOut, TrainingData
from textmill.schemas.card import Classes
from textmill.schemas.registry import TASKS
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Comparison


class Task(ABC):
    signature = "serving_default"
    """The one that test records are put through."""

    @abstractmethod
    def signatures(self, network: Any, data: TrainingData, held_out: HeldOut | None) -> Signatures:
        """For a trained network, of one of the classes that the task's spec lists."""

    def out_of_fold(self, data: TrainingData, held_out: HeldOut) -> Outputs:
        """What `signature` gives for these scores. Only a task that cross-validates needs it."""
        raise NotImplementedError

    def grade(self, outputs: Outputs, labels: Sequence[str], classes: Classes) -> Outputs:
        """Add what `sums` and `estimates` need, and the signature cannot know."""
        return outputs

    @abstractmethod
    def sums(self, label: str, outputs: Outputs) -> Mapping[Any, float]:
        """Over some test records that have one label. The Evaluator adds them up, by key."""

    def add_up(self, sums: Counter, label: str, outputs: Outputs) -> None:
        sums.update(self.sums(label, outputs))
        sums["records"] += len(next(iter(outputs.values())))

    @abstractmethod
    def metrics(self, sums: Counter) -> tuple[dict[str, Any], Comparison]:
        """And the comparison with the trivial model. The sums include `records`."""

    @abstractmethod
    def estimates(self, outputs: Outputs, labels: np.ndarray) -> dict[str, Estimate]:
        """The metrics that two models are compared in, by key."""

    def level(self, paired: Paired, candidate: Classes, served: Classes) -> Paired:
        """Put two models' outputs on equal terms, and grade them."""
        return paired

    def paired_objection(self, paired: Paired, candidate: Classes, served: Classes) -> str | None:
        """What is wrong with the candidate that `level` would hide."""
        return None

    def try_out(
        self, candidate: Predictor, examples_uri: str, settings: Settings
    ) -> tuple[dict[str, float], dict[str, Any]]:
        """Use the candidate as its users will. Gives more metrics, and values for the report."""
        return {}, {}

    def lite(self, saved: Any) -> Lite:
        """What to export of a SavedModel. Only a task with a portable network needs it."""
        raise NotImplementedError

    def try_export(
        self, export: Any, candidate: Predictor, records: Pack, settings: Settings
    ) -> tuple[str, Estimate, Estimate]:
        """A metric's key, and the loaded export's and the candidate's share in it."""
        raise NotImplementedError

    def objection(self, metrics: Mapping[str, Any], settings: Settings) -> str | None:
        """Why the candidate must not be pushed, whatever other models score."""
        return None


def load_task(name: str) -> Task:
    return resolve_name(TASKS[name].path)()
