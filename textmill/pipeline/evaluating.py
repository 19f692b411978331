"""`textmill.evaluate`: the Evaluator's metrics for stored versions, on any input."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from textmill.corpus.labels import count_each, spelled_as
from textmill.corpus.splitting import Entry, read_entries
from textmill.evaluation.ledger import Ledger
from textmill.pipeline.config import load_settings
from textmill.pipeline.local import Paths, as_strings
from textmill.runtime.batch import sources_in_order
from textmill.runtime.model import Model, find_version
from textmill.runtime.trained_columns import with_trained_columns
from textmill.schemas.errors import InputError
from textmill.schemas.evaluation import Against, Evaluation, Scored
from textmill.schemas.job import DEFAULT_WORKSPACE
from textmill.text.batching import batches
from textmill.workspace.formats import read_card
from textmill.workspace.layout import Workspace


def evaluate(
    inputs: Paths,
    workspace: str | Path = DEFAULT_WORKSPACE,
    *,
    version: int | None = None,
    against: int | None = None,
    **data: Any,
) -> Evaluation:
    """Score the served version, or `version`, and compare it with `against` on the same records.

    Further keywords are the `data` settings, such as `text_column`.
    """
    paths = [find_version(workspace, n) for n in [version, *[against] * (against is not None)]]
    card, *rivals = map(read_card, paths)
    if rivals and rivals[0].task != card.task:
        raise InputError(
            f"Version {card.version} was trained with --task {card.task} and version "
            f"{rivals[0].version} with --task {rivals[0].task}, so they cannot be compared."
        )
    given = {f"data.{name}": value for name, value in data.items() if value is not None}
    settings = load_settings(None, None, given, {"task": card.task, "data.unit": card.unit})
    sources = sources_in_order(as_strings(inputs), settings, str(workspace))
    settings = with_trained_columns(settings, card.columns, sources, labelled=True)
    skipped: Counter[str] = Counter()
    scorers = [_Scorer(path, Workspace(workspace)) for path in paths]
    entries = (entry for source in sources for entry in read_entries(source, settings, skipped))
    for batch in batches(entries, lambda entry: entry.text):
        for scorer in scorers:
            scorer.add(batch)
    first = scorers[0]
    if not first.labels:
        raise InputError("There is no record to evaluate on. `textmill inspect` shows why.")
    if first.unknown_labels().total() == (count_each(Counter(first.labels)).total() or None):
        raise InputError(
            f"No label of the input is a class of version {card.version}. Name the column that "
            "holds them with --label-column."
        )
    compared = _compare(*scorers) if rivals else None
    return Evaluation(**dict(first.scored()), task=card.task, skipped=skipped, against=compared)


class _Scorer:
    def __init__(self, path: Path, home: Workspace) -> None:
        self.model = Model(path)
        from textmill.tasks.task import load_task  # needs TensorFlow, which `Model` loads quickly

        self.card, self.task = self.model.card, load_task(self.model.card.task)
        self.labels: list[str] = []
        self._respelled = spelled_as(self.card.training.records_by_class)
        self._ids: list[int] = []
        self._ledger = Ledger.load(home.ledger(self.card.version))
        self._sums: Counter = Counter()
        self._columns: dict[str, list[np.ndarray]] = defaultdict(list)

    def add(self, entries: Sequence[Entry]) -> None:
        labels = [self._respelled(entry.label) for entry in entries]
        outputs = self.model.call_on_texts(self.task.signature, [entry.text for entry in entries])
        outputs = self.task.grade(outputs, labels, self.card.training.records_by_class)
        groups = defaultdict(list)
        for row, label in enumerate(labels):
            groups[label].append(row)
        for label, rows in groups.items():
            self.task.add_up(self._sums, label, {name: c[rows] for name, c in outputs.items()})
        self.labels += labels
        self._ids += [entry.id for entry in entries]
        for name, column in outputs.items():
            if column.ndim == 1:  # the others grow with the number of classes
                self._columns[name].append(column)

    def unknown_labels(self) -> Counter[str]:
        counts, known = count_each(Counter(self.labels)), set(self.card.training.classes)
        return Counter({label: n for label, n in counts.items() if label not in known})

    def scored(self) -> Scored:
        return Scored(
            version=self.card.version,
            metrics=self.task.metrics(self._sums)[0] | {"records": len(self.labels)},
            trained_on=int(self.trained_on().sum()) if self._ledger else None,
            unknown_labels=self.unknown_labels(),
        )

    def trained_on(self) -> np.ndarray:
        ledger = self._ledger
        return np.isin(self._ids, ledger.ids[ledger.rows_in("train")] if ledger else [])

    def estimates(self, rows: np.ndarray) -> dict[str, Any]:
        outputs = {name: np.concatenate(parts)[rows] for name, parts in self._columns.items()}
        return self.task.estimates(outputs, np.array(self.labels, object)[rows])


def _compare(first: _Scorer, other: _Scorer) -> Against:
    """On the records that favour neither: both versions trained on them, or neither did."""
    fair = first.trained_on() == other.trained_on()
    if not fair.any():
        raise InputError(
            f"Only one of versions {first.card.version} and {other.card.version} trained on each "
            "of these records, so they cannot compare the two. Give records that are new to both."
        )
    theirs, metric = other.estimates(fair), first.card.task_spec.metrics[0].key
    gaps = {key: estimate.minus(theirs[key]) for key, estimate in first.estimates(fair).items()}
    return Against(
        **dict(other.scored()),
        metric=metric,
        difference=gaps[metric].value,
        margin=gaps[metric].margin,
        differences={key: gap.value for key, gap in gaps.items()},
        margins={key: gap.margin for key, gap in gaps.items()},
        same_cleaning=first.card.cleaning == other.card.cleaning,
    )
