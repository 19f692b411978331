"""A model's answer for each record: the step that every way of scoring and classifying shares."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, tee
from typing import Any, NamedTuple

import numpy as np

from textmill.corpus.reading import NOT_ROWS
from textmill.corpus.records import read_records
from textmill.corpus.source import Source
from textmill.runtime.model import Model
from textmill.runtime.scores import score_metrics
from textmill.schemas.records import Record
from textmill.schemas.settings import Settings
from textmill.text.batching import batches

Row = dict[str, Any]

_SCORE_COLUMNS = {
    "tokens": "int64",
    "log_probability": "float64",
    "perplexity": "float64",
    "bits_per_byte": "float64",
}


class Question(NamedTuple):
    """What is asked of the model about each record."""

    action: str
    answer_columns: dict[str, str]
    fill: Callable[[Model, list[Row]], dict[str, float]]
    """Writes the answers into the rows, and returns their sums."""

    @property
    def columns(self) -> dict[str, str]:
        """A row's names, with their Arrow types."""
        place = {"file": "string", "row": "int64", "text": "string"}
        return place | self.answer_columns | {"skipped": "string"}


class Answers(NamedTuple):
    """For a run of records."""

    rows: list[Row]
    """One for each row of data. A skipped one has its reason, and no answer."""
    skipped: dict[str, int]
    sums: dict[str, float]
    """The outputs of the `score` signature, added up."""


def answer(
    model: Model, question: Question, records: Iterable[tuple[str | None, Record]]
) -> Iterator[Answers]:
    """Each record comes with its file's name. Rows are left for `Tally` to number."""
    blank = dict.fromkeys(question.columns)
    ahead, behind = tee(records)
    for batch in batches(record.text for _, record in ahead):
        some = list(islice(behind, len(batch)))
        rows = [
            blank | {"file": file, "text": record.text, "skipped": record.skipped}
            for file, record in some
            if record.skipped not in NOT_ROWS
        ]
        usable = [row for row in rows if not row["skipped"]]
        skipped = Counter(record.skipped for _, record in some if record.skipped)
        yield Answers(rows, skipped, question.fill(model, usable))


def answer_share(
    model: Model, question: Question, share: Sequence[Source], settings: Settings
) -> Iterator[Answers]:
    records = (
        (part.name, record)
        for part in share
        for record in read_records(part, settings, labelled=False)
    )
    return answer(model, question, records)


def _classify(model: Model, rows: list[Row]) -> dict[str, float]:
    for row, found in zip(rows, model.classify(row["text"] for row in rows), strict=True):
        row["label"], row["probability"] = found
    return {}


def _score(model: Model, rows: list[Row]) -> dict[str, float]:
    if not rows:
        return {}
    sums = model.score_each([row["text"] for row in rows])
    for row, values in zip(rows, np.stack([*sums.values()], axis=1).tolist(), strict=True):
        metrics = score_metrics(dict(zip(sums, values, strict=True)))
        row |= {key: metrics[key] for key in _SCORE_COLUMNS}
    return {key: float(values.sum()) for key, values in sums.items()}


CLASSIFY_ROWS = Question("classify", {"label": "string", "probability": "float64"}, _classify)
SCORE_ROWS = Question("score", _SCORE_COLUMNS, _score)


class Tally:
    """Numbers the rows of each file, and accounts for all of them."""

    def __init__(self) -> None:
        self.rows = self.answered = 0
        self.skipped: Counter[str] = Counter()
        self.labels: Counter[str] = Counter()
        self._sums: Counter[str] = Counter()
        self._numbers: Counter[str | None] = Counter()

    def add(self, answers: Answers) -> list[Row]:
        for row in answers.rows:
            row["row"] = self._numbers[row["file"]] = self._numbers[row["file"]] + 1
        usable = [row for row in answers.rows if not row["skipped"]]
        self.rows += len(answers.rows)
        self.answered += len(usable)
        self.labels.update(row["label"] for row in usable if "label" in row)
        self.skipped.update(answers.skipped)
        self._sums.update(answers.sums)
        return answers.rows

    def counts(self) -> dict[str, Any]:
        return {"rows": self.rows, "answered": self.answered, "skipped": self.skipped}

    def metrics(self) -> dict[str, float]:
        return score_metrics(dict(self._sums))
