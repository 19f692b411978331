"""What `textmill status` tells."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from textmill.schemas.summary import Status

Outcome = Status | Literal["failed", "unfinished"]


class RunEnd(BaseModel):
    status: Outcome
    """An unfinished run is still going, or was killed."""
    reason: str
    ended_at: datetime | None


class WorkspaceStatus(BaseModel):
    serving: int | None
    pushed_at: datetime | None
    last_run: RunEnd | None
    rejected_in_a_row: int
    holds_removed_text: list[int]
    """Versions made from records that the last input lacked."""
    held_back: list[int]
    """Versions that a rollback withdrew. Nothing is pushed without --accept while there are any."""
    damaged: list[int]
