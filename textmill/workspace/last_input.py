"""Where the last local run read its records, and how, for `textmill mislabels`."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from textmill.corpus.readers import tfds
from textmill.schemas.job import Job
from textmill.storage.filesystem import GCS
from textmill.storage.paths import write_atomically
from textmill.workspace.layout import Workspace

_HOW = {"unit", "text_column", "label_column", "label_separator", "authors", "encoding"}


class LastInput(BaseModel):
    inputs: list[str] = []
    data: dict[str, Any] = {}
    drops: bool = False


def record_input(home: Workspace, job: Job, from_files: bool) -> None:
    """Not the patterns of what is dropped, which may spell out what must leave the workspace."""
    paths = [
        path if path.startswith((GCS, tfds.PREFIX)) else str(Path(path).expanduser().absolute())
        for path in job.inputs
    ]
    data = job.settings.data
    last = LastInput(
        inputs=paths if from_files else [],
        data=data.model_dump(include=_HOW),
        drops=bool(data.drop or data.drop_patterns),
    )
    write_atomically(home.last_input, json.dumps(last.model_dump()))  # a path may not be UTF-8


def last_input(home: Workspace) -> LastInput:
    with suppress(FileNotFoundError, ValueError):
        return LastInput.model_validate(json.loads(home.last_input.read_bytes()))
    return LastInput()
