"""What the Trainer leaves beside its SavedModel, for the steps that score it."""

from pathlib import Path
from typing import Any

from textmill.evaluation.predictor import OutOfFold, Predictor
from textmill.schemas.card import Training
from textmill.tasks.task import Task

_TRAINING = "training.json"


def write_training(folder: Path, training: Training) -> None:
    (folder / _TRAINING).write_text(training.model_dump_json(), encoding="utf-8")


def read_training(folder: Path) -> Training:
    return Training.model_validate_json((folder / _TRAINING).read_bytes())


def as_predictor(model: Any, task: Task, folder: Path) -> Predictor:
    classes = read_training(folder).records_by_class
    return Predictor(model, task.signature, classes, OutOfFold.load(folder))
