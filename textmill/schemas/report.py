"""What a run's steps leave for its report. Text from the corpus is already masked."""

from datetime import datetime

from pydantic import BaseModel

from textmill.schemas.card import ModelCard, Training
from textmill.schemas.corpus import Corpus
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Decision, RunSummary


class TrainingText(BaseModel):
    """The lengths of the training records, in characters."""

    total: int
    median: int
    longest: int
    bands: dict[str, int]


class Sample(BaseModel):
    temperature: float
    prompt: str
    continuation: str


class Mistake(BaseModel):
    text: str
    label: str
    predicted: str
    probability: float


class MappedWord(BaseModel):
    word: str
    x: float
    y: float


class Exhibits(BaseModel):
    """The candidate at work."""

    samples: list[Sample] = []
    mistakes: list[Mistake] = []
    searched_records: int = 0
    """How many test records the mistakes were looked for in."""
    word_map: list[MappedWord] = []


class Facts(BaseModel):
    """A run that stops early leaves the later ones empty."""

    corpus: Corpus | None = None
    text: TrainingText | None = None
    served: ModelCard | None = None
    training: Training | None = None
    decision: Decision | None = None
    exhibits: Exhibits = Exhibits()


class Report(BaseModel):
    created: datetime
    inputs: list[str]
    settings: Settings
    summary: RunSummary
    facts: Facts
    versions: list[ModelCard]
