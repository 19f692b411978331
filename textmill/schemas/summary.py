"""What the steps of a run decide, and the summary that the run ends with."""

from typing import Any, Literal

from pydantic import BaseModel

from textmill.schemas.card import ModelCard, Slice
from textmill.schemas.corpus import Conflict, Corpus
from textmill.schemas.records import Split


class Baseline(BaseModel):
    """The served model, and how today's run relates to it. ServedModel decides before training."""

    run_key: str
    checkpoint_path: str
    tensorboard_path: str | None = None
    served: ModelCard | None = None
    held_back: list[int] = []
    """Newer versions that a rollback had withdrawn."""
    compare: bool = False
    """Whether the gate must compare the candidate with the served model."""
    cold_reason: str | None = None
    """Why training cannot start from the served model's weights."""
    folds: int = 0
    cold_start_rejected: bool = False
    """Whether the gate has turned down a cold start made because the corpus outgrew this model."""


class Comparison(BaseModel):
    """The candidate against the trivial model. Shares are of that one's cost."""

    records: int
    excess: float
    """How much worse the candidate is. Below zero, it is better."""
    noise: float
    """How large an excess chance could give."""


class Check(BaseModel):
    """The candidate against the served model, in one metric on the same records."""

    metric: str
    part: Literal["known", "new", "class", "file"]
    """Records that the served model's corpus had too, those it lacked, or a slice of the first."""
    name: str = ""
    records: int
    candidate: float
    served: float
    excess: float
    """How much worse the candidate is, as a share of the metric's scale."""
    noise: float
    allowed: float
    strict: bool
    """Whether the models met on equal terms, so that an excess is carried to the next night."""

    @property
    def passed(self) -> bool:
        return self.excess <= self.allowed  # NaN fails


class Decision(BaseModel):
    passed: bool
    reason: str
    metrics: dict[str, Any] = {}
    slices: list[Slice] = []
    checks: list[Check] = []
    """Those over all the records, and the slices that failed."""
    shortfall: float = 0


Status = Literal["pushed", "unchanged", "rejected"]


class RunSummary(BaseModel):
    status: Status
    reason: str
    version: int | None = None
    """The version being served when the run ended."""
    task: str | None = None
    warm_start: bool = False
    start_reason: str | None = None
    records: dict[Split, int] = {}
    skipped: dict[str, int] = {}
    stray_labels: dict[str, int] = {}
    """Labels on fewer than two training records. Their records are skipped."""
    conflicts: int = 0
    """How many texts have more than one label."""
    conflict_examples: list[Conflict] = []
    folds: int = 0
    vocabulary_size: int | None = None
    parameters: int | None = None
    metrics: dict[str, Any] = {}
    targets_per_second: float | None = None
    seconds: dict[str, float] = {}
    cached: list[str] = []
    masked_secrets: int | None = None
    purged: list[int] | None = None
    """The versions that a purge deleted."""
    not_purged: list[str] = []
    """Folders of a platform's artifacts that a purge could not reach."""
    report: str | None = None
    """The path of the run's HTML report."""

    @classmethod
    def of(cls, card: ModelCard, status: Status, reason: str) -> "RunSummary":
        summary = cls(
            status=status,
            reason=reason,
            version=card.version,
            task=card.task,
            warm_start=card.training.warm_start,
            start_reason=card.training.start_reason,
            vocabulary_size=card.training.vocabulary_size,
            parameters=card.training.parameters,
            metrics=card.metrics,
            targets_per_second=round(card.training.targets_per_second),
        )
        summary.describe(card.corpus)
        return summary

    def describe(self, corpus: Corpus) -> None:
        self.records, self.skipped, self.folds = corpus.records, corpus.skipped, corpus.folds
        self.masked_secrets, self.stray_labels = corpus.masked_secrets, corpus.strays
        self.conflicts, self.conflict_examples = corpus.conflicts, corpus.conflict_examples
