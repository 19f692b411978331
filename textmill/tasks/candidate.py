"""What the Trainer leaves beside its SavedModel, for the steps that score it."""

from pathlib import Path

from textmill.evaluation.predictor import OutOfFold, Predictor
from textmill.runtime.loading import load_shared
from textmill.schemas.card import Training
from textmill.storage.paths import to_path
from textmill.tasks.task import Task

_TRAINING = "training.json"


def write_training(folder: Path, training: Training) -> None:
    (folder / _TRAINING).write_text(training.model_dump_json(), encoding="utf-8")


def read_training(folder: Path) -> Training:
    return Training.model_validate_json((folder / _TRAINING).read_bytes())


def load_predictor(path: str, task: Task, training: Training | None = None) -> Predictor:
    """Of the SavedModel in a step's artifact. A served model's `training` is on its card."""
    folder = to_path(path).parent
    training = training or read_training(folder)
    model = load_shared(path, training.libraries)
    return Predictor(model, task.signature, training.records_by_class, OutOfFold.load(folder))
