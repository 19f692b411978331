"""A model's answer for each record: the step that every way of scoring and classifying shares."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, tee
from typing import Any, NamedTuple

import numpy as np

from textmill.corpus.reading import NOT_ROWS, Origin
from textmill.corpus.records import read_with_origins
from textmill.corpus.source import Source
from textmill.runtime.model import Model
from textmill.runtime.scores import score_metrics
from textmill.schemas.card import ModelCard
from textmill.schemas.records import Record
from textmill.schemas.settings import Settings
from textmill.text.batching import batches

Row = dict[str, Any]

_EXTRA_TYPES: dict[str, Any] = {
    "labels": {"label": "string", "probability": "float64"},
    "unsure": "bool",
    "evidence": {"word": "string", "weight": "float64"},
}
_SCORE_COLUMNS = {
    "tokens": "int64",
    "log_probability": "float64",
    "perplexity": "float64",
    "bits_per_byte": "float64",
}


class Question(NamedTuple):
    """What is asked of the model about each record."""

    action: str
    answer_columns: dict[str, Any]
    fill: Callable[[Model, list[Row]], dict[str, float]]
    """Writes the answers into the rows, and returns their sums."""

    @property
    def columns(self) -> dict[str, Any]:
        """A row's names, with their Arrow types. A dict stands for a list of such objects."""
        place = {"file": "string", "row": "int64", "text": "string"}
        return place | self.answer_columns | {"skipped": "string"}


class Answers(NamedTuple):
    """For a run of records."""

    rows: list[Row]
    """One for each row of data. A skipped one has its reason, and no answer."""
    skipped: dict[str, int]
    sums: dict[str, float]
    """The outputs of the `score` signature, added up."""
    carried: list[str]
    """The input's other columns, which the rows have too."""


class Results(NamedTuple):
    answers: Iterable[Answers]
    carried: list[str]
    """All of the input's other columns."""

    @classmethod
    def of(cls, answers: Iterable[Answers]) -> "Results":
        held = list(answers)
        return cls(held, list(dict.fromkeys(name for some in held for name in some.carried)))


def answer(
    model: Model, question: Question, records: Iterable[tuple[Record, Origin]]
) -> Iterator[Answers]:
    """Rows are left for `Tally` to number."""
    blank = dict.fromkeys(question.columns)
    ahead, behind = tee(records)
    for batch in batches(record.text for record, _ in ahead):
        some = list(islice(behind, len(batch)))
        carried = dict.fromkeys(name for _, origin in some for name in origin.cells)
        names = {name: f"input_{name}" if name in blank else name for name in carried}
        rows = [
            blank
            | {"file": origin.file, "text": record.text, "skipped": record.skipped}
            | {names[name]: cell for name, cell in origin.cells.items()}
            for record, origin in some
            if record.skipped not in NOT_ROWS
        ]
        usable = [row for row in rows if not row["skipped"]]
        skipped = Counter(record.skipped for record, _ in some if record.skipped)
        yield Answers(rows, skipped, question.fill(model, usable), [*names.values()])


def answer_share(
    model: Model, question: Question, share: Sequence[Source], settings: Settings
) -> Iterator[Answers]:
    records = (one for part in share for one in read_with_origins(part, settings, labelled=False))
    return answer(model, question, records)


def classify_rows(
    card: ModelCard, top: int | None, precision: float | None, explain: bool
) -> Question:
    wanted = {
        "labels": top or card.task_spec.several_labels,
        "unsure": precision is not None,
        "evidence": explain,
    }
    extras = [name for name in wanted if wanted[name]]
    types = {"label": "string", "probability": "float64"} | {n: _EXTRA_TYPES[n] for n in extras}
    options = {"top": top, "precision": precision, "explain": explain}
    return Question("classify", types, partial(_classify, extras, options))


def _classify(extras: list[str], options: dict, model: Model, rows: list[Row]) -> dict[str, float]:
    predictions = model.classify_records((row["text"] for row in rows), **options)
    for row, found in zip(rows, predictions, strict=True):
        row["label"], row["probability"] = found
        for name in extras:
            value = getattr(found, name)
            row[name] = [one._asdict() for one in value] if isinstance(value, list) else value
    return {}


def _score(model: Model, rows: list[Row]) -> dict[str, float]:
    if not rows:
        return {}
    sums = model.score_each([row["text"] for row in rows])
    for row, values in zip(rows, np.stack([*sums.values()], axis=1).tolist(), strict=True):
        metrics = score_metrics(dict(zip(sums, values, strict=True)))
        row |= {key: metrics[key] for key in _SCORE_COLUMNS}
    return {key: float(values.sum()) for key, values in sums.items()}


SCORE_ROWS = Question("score", _SCORE_COLUMNS, _score)


class Tally:
    """Numbers the rows of each file, and accounts for all of them."""

    def __init__(self, several_labels: bool = False) -> None:
        """With `several_labels`, all of a row's `labels` count."""
        self._several_labels = several_labels
        self.rows = self.answered = self.unsure = 0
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
        self.unsure += sum(row.get("unsure") is True for row in usable)
        for some in usable if self._several_labels else ():
            self.labels.update(one["label"] for one in some["labels"][1:])
        self.labels.update(row["label"] for row in usable if row.get("label"))
        self.skipped.update(answers.skipped)
        self._sums.update(answers.sums)
        return answers.rows

    def counts(self) -> dict[str, Any]:
        return {"rows": self.rows, "answered": self.answered, "skipped": self.skipped}

    def metrics(self) -> dict[str, float]:
        return score_metrics(dict(self._sums))
