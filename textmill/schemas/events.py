"""What a run tells whoever is watching. Events travel as log records, on every runner."""

import logging
from functools import cache
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from textmill.schemas.errors import RejectedError, TextmillError
from textmill.schemas.summary import RunSummary

LOGGER = logging.getLogger("textmill.events")
LOGGER.setLevel(logging.INFO)

STEPS = {
    "start": "Load TFX",
    "example_gen": "Read and split",
    "statistics_gen": "Measure the corpus",
    "example_validator": "Check the schema",
    "served_model": "Check the served model",
    "transform": "Tokenize",
    "trainer": "Train",
    "evaluator": "Evaluate",
    "gate": "Gate",
    "pusher": "Push",
}


class StepStarted(BaseModel):
    kind: Literal["started"] = "started"
    step: str


class StepFinished(BaseModel):
    kind: Literal["finished"] = "finished"
    step: str
    seconds: float
    cached: bool = False


class Progress(BaseModel):
    kind: Literal["progress"] = "progress"
    done: float  # from 0 to 1
    loss: float | None = None
    seconds_left: float


class Note(BaseModel):
    kind: Literal["note"] = "note"
    text: str


class Ended(BaseModel):
    kind: Literal["ended"] = "ended"
    summary: RunSummary


class Failed(BaseModel):
    kind: Literal["failed"] = "failed"
    exit_code: int
    message: str


Event = Annotated[
    StepStarted | StepFinished | Progress | Note | Ended | Failed, Field(discriminator="kind")
]


@cache
def _adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Event)


def parse(line: str | bytes) -> Event:
    return _adapter().validate_json(line)


def event_of(error: TextmillError) -> Event:
    """How a step's error ends the run. A rejection is an outcome, and no failure."""
    if isinstance(error, RejectedError):
        return Ended(summary=RunSummary(status="rejected", reason=str(error)))
    return Failed(exit_code=error.exit_code, message=str(error))


def emit(event: Event) -> None:
    LOGGER.info("%s", event.model_dump_json())


def note(text: str) -> None:
    emit(Note(text=text))
