"""The model card: what a version is, what it was made from, and how well it does.

A card is a record of the past, so nothing here depends on today's settings. A change to it needs a
new format version, and a migration in `workspace.formats`.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from textmill.schemas.corpus import Corpus
from textmill.schemas.records import Unit
from textmill.schemas.registry import TASKS
from textmill.schemas.task import TaskSpec

FORMAT_VERSION = 2
MASKING_VERSION = 2  # raise it when `text.secrets` comes to mask other text
CARD_PATH = "assets.extra/model-card.json"
EXPORT_PATH = "assets.extra/portable"
EXPORT_FILES = (
    "model.tflite",
    "text.json",
    "textmill_lite.py",
    "textmill_lite.js",
    "editor.js",
    "libraries.js",
)
EXPORT_STARTERS = ("index.html", "package.json", "requirements.txt")  # which users make their own
GRAPH_PATH = "saved_model.pb"  # nothing loads a version that lacks it


class Cleaning(BaseModel):
    """What is done to a text before it is scored. Only models that agree in it can be compared."""

    lowercase: bool
    lossy: bool
    morphemes: bool
    mask_secrets: bool
    replace: list[tuple[str, str]]
    predict_ends: bool


class Columns(BaseModel):
    """Those that the run was told to read."""

    text: list[str] = []
    label: list[str] = []
    label_separator: str | None = None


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
    cost: float | None = None
    ratio_power: float | None = None
    """With `cost`, the regularisation of a linear model."""


class CurvePoint(BaseModel):
    """One point of the learning curve. Losses are nats for each target."""

    epoch: float
    loss: float
    accuracy: float
    validation_loss: float | None = None
    validation_accuracy: float | None = None


class Classes(dict[str, int]):
    """A model's classes, in the order of its outputs, with their training records."""

    def __init__(self, counts: Iterable[tuple[str, int]] = (), records: int = 0) -> None:
        super().__init__(counts)
        self.records = records  # not their sum, where a record may have several labels


class Training(BaseModel):
    """The Trainer's account of its work."""

    architecture: Architecture
    schedule: Schedule
    device: str
    vocabulary_size: int
    parameters: int
    weights: list[str]
    """The names of the SavedModel's `weights`, in their order."""
    libraries: list[str] = []
    """Modules whose ops the SavedModel holds, beside TensorFlow's own."""
    classes: list[str] = []
    class_records: list[int] = []
    targets: int = 0
    """Tokens or records in the training split. Format 1 doesn't say."""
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
    history: list[CurvePoint]

    @property
    def records_by_class(self) -> Classes:
        return Classes(zip(self.classes, self.class_records, strict=True), self.targets)


class Slice(BaseModel):
    feature: str
    value: str
    metrics: dict[str, Any]


class ModelCard(BaseModel):
    format_version: int = FORMAT_VERSION
    textmill_version: str
    version: int
    created: datetime
    task: str
    unit: Unit | None
    """What a record of a text file was, if the settings said."""
    columns: Columns = Columns()
    cleaning: Cleaning
    masking_version: int = MASKING_VERSION
    bidirectional: bool
    settings: dict[str, Any]
    """As that release named them. They are shown and compared, and never acted on."""
    run_key: str
    """A hash of the corpus's fingerprint, the settings and textmill's version."""
    corpus: Corpus
    training: Training
    metrics: dict[str, Any]
    export_obstacle: str | None = None
    """What rules out a portable export."""
    shortfall: float
    """How far behind the best model served so far this one is, as a share."""
    checksums: dict[str, str] = {}
    """The SHA-256 of each of the version's other files, by path. Format 1 has none."""

    @property
    def masks_otherwise(self) -> bool:
        return self.cleaning.mask_secrets and self.masking_version != MASKING_VERSION

    @property
    def task_spec(self) -> TaskSpec:
        return TASKS[self.task]
