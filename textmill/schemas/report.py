"""What a run's steps leave for its report. Text from the corpus is already masked."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel

from textmill.schemas.card import ModelCard, Training
from textmill.schemas.corpus import Corpus
from textmill.schemas.job import DEFAULT_WORKSPACE
from textmill.schemas.metrics import Metric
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
    accept: bool = False
    workspace: str = DEFAULT_WORKSPACE

    @property
    def scores(self) -> dict[str, Any]:
        """The candidate's metrics."""
        return self.data.decision.metrics if self.data.decision else self.summary.metrics

    @property
    def tested(self) -> str:
        """The kind of record that the metrics are of."""
        data, corpus = self.settings.data, self.data.corpus
        if corpus and corpus.folds and not data.test:
            return "cross-validated records"
        return "test records" if data.test or data.test_share else "training records"

    def measured_on(self, metric: Metric) -> str:
        return metric.sample.format_map(self.scores | {"tested": self.tested})
