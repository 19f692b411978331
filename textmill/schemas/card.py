"""The model card: what a version is, what it was made from, and how well it does."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel

from textmill.schemas.corpus import Corpus
from textmill.schemas.settings import Settings

FORMAT_VERSION = 1
CARD_PATH = "assets.extra/model-card.json"
GRAPH_PATH = "saved_model.pb"  # nothing loads a version that lacks it


class Architecture(BaseModel):
    """The model settings that were left to textmill, as it chose them."""

    embedding: int
    layers: list[int]
    dropout: float


class Schedule(BaseModel):
    """The training settings that were left to textmill, as it chose them."""

    epochs: int
    batch_size: int
    window: int
    learning_rate: float
    momentum: float
    weight_decay: float
    softmax_samples: int


class Measurement(BaseModel):
    """One point of the learning curve. Losses are nats for each target."""

    epoch: float
    loss: float
    accuracy: float
    validation_loss: float | None = None
    validation_accuracy: float | None = None


class Training(BaseModel):
    """The Trainer's account of its work."""

    architecture: Architecture
    schedule: Schedule
    device: str
    vocabulary_size: int
    parameters: int
    classes: list[str] = []
    epoch_targets: int
    """Tokens to predict, or records to classify, in an epoch."""
    targets_at_cold_start: int
    """The corpus's size at the last start from scratch, even one that the gate turned down."""
    warm_start: bool
    start_reason: str
    """Why training started from the served model, or from scratch."""
    outgrown: bool = False
    """Whether only the corpus's growth ruled out a warm start."""
    steps: int
    seconds: float
    targets_per_second: float
    history: list[Measurement]


class Slice(BaseModel):
    feature: str
    value: str
    metrics: dict[str, Any]


class ModelCard(BaseModel):
    format_version: int = FORMAT_VERSION
    textmill_version: str
    version: int
    created: datetime
    settings: Settings
    run_key: str
    """A hash of the corpus's fingerprint, the settings and textmill's version."""
    corpus: Corpus
    training: Training
    metrics: dict[str, Any]
    shortfall: float
    """How far behind the best model served so far this one is, as a share."""
