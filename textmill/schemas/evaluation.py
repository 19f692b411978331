"""What `textmill evaluate` tells."""

from typing import Any

from pydantic import BaseModel


class Scored(BaseModel):
    version: int
    metrics: dict[str, Any]
    trained_on: int | None
    """How many of the records this version trained on, if its ledger is there to tell."""
    unknown_labels: dict[str, int]
    """Labels that it has no class for. Their records count as mistakes."""


class Against(Scored):
    metric: str
    difference: float
    """The evaluated version's `metric` minus this one's."""
    margin: float
    """Half the width of the difference's 95% interval."""
    differences: dict[str, float]
    margins: dict[str, float]
    same_cleaning: bool


class Evaluation(Scored):
    task: str
    skipped: dict[str, int]
    against: Against | None = None
