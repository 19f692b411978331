"""What a run's steps leave for its report. Text from the corpus is already masked."""

from datetime import datetime
from typing import Any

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


class MappedWord(BaseModel):
    word: str
    x: float
    y: float


class SampleOutputs(BaseModel):
    """The candidate at work."""

    by_task: dict[str, Any] = {}
    """For the task's own template, such as samples or mistakes."""
    word_map: list[MappedWord] | None = None
    """None if the network has no word vectors."""


class ReportData(BaseModel):
    """What the steps have found so far. A run that stops early leaves the later fields empty."""

    corpus: Corpus | None = None
    text: TrainingText | None = None
    served: ModelCard | None = None
    training: Training | None = None
    decision: Decision | None = None
    sample_outputs: SampleOutputs = SampleOutputs()


class Report(BaseModel):
    created: datetime
    inputs: list[str]
    settings: Settings
    summary: RunSummary
    data: ReportData
    versions: list[ModelCard]
