"""What the steps of a run decide, and the summary that the run ends with."""

from typing import Any, Literal

from pydantic import BaseModel

from textmill.schemas.card import ModelCard, Slice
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
    cold_start_rejected: bool = False
    """Whether the gate has turned down a cold start made because the corpus outgrew this model."""


class Comparison(BaseModel):
    """The candidate against another model, on the same records. Shares are of the other's cost."""

    records: int
    excess: float
    """How much worse the candidate is. Below zero, it is better."""
    noise: float
    """How large an excess chance could give."""


class Decision(BaseModel):
    passed: bool
    reason: str
    metrics: dict[str, Any] = {}
    slices: list[Slice] = []
    against_trivial: Comparison | None = None
    against_served: Comparison | None = None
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
    vocabulary_size: int | None = None
    parameters: int | None = None
    metrics: dict[str, Any] = {}
    targets_per_second: float | None = None
    seconds: dict[str, float] = {}
    cached: list[str] = []
    masked_secrets: int | None = None
    report: str | None = None
    """The path of the run's HTML report."""

    @classmethod
    def of(cls, card: ModelCard, status: Status, reason: str) -> "RunSummary":
        return cls(
            status=status,
            reason=reason,
            version=card.version,
            task=card.task,
            warm_start=card.training.warm_start,
            start_reason=card.training.start_reason,
            records=card.corpus.records,
            skipped=card.corpus.skipped,
            masked_secrets=card.corpus.masked_secrets,
            vocabulary_size=card.training.vocabulary_size,
            parameters=card.training.parameters,
            metrics=card.metrics,
            targets_per_second=round(card.training.targets_per_second),
        )
