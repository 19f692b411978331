"""`textmill.mislabels`: the records whose labels a model of all the others believes least."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from textmill.corpus.discovery import find_sources
from textmill.corpus.keys import digest, key_and_id, record_id
from textmill.corpus.labels import count_each, merge_spellings, spelled_as, written
from textmill.corpus.reading import NOT_ROWS, Origin
from textmill.corpus.records import read_with_origins
from textmill.corpus.source import Source
from textmill.evaluation.ledger import Ledger
from textmill.pipeline.config import load_settings
from textmill.pipeline.local import Paths, as_strings
from textmill.runtime.model import find_version, require_action
from textmill.runtime.trained_columns import with_trained_columns
from textmill.schemas.card import Classes
from textmill.schemas.errors import InputError
from textmill.schemas.job import DEFAULT_WORKSPACE
from textmill.schemas.settings import Settings
from textmill.workspace.formats import read_card
from textmill.workspace.last_input import last_input
from textmill.workspace.layout import Workspace

_FOLDS, _FEWEST_RECORDS = 5, 10
Wanted = Callable[[Source, str], bool]


class Mislabel(NamedTuple):
    file: str
    line: int | None
    """On which the record starts, in a format that has lines."""
    row: int
    """Its number among the file's records."""
    text: str
    label: str
    suggested: str
    probability: float
    """Of the suggested label."""
    label_probability: float


class _Row(NamedTuple):
    text: str
    label: str
    origin: Origin
    number: int


def mislabels(
    workspace: str | Path = DEFAULT_WORKSPACE, inputs: Paths | None = None, **data: Any
) -> list[Mislabel]:
    """Every record that is given another label out of fold, the least believed first.

    `inputs` are those of the last run by default. Further keywords are the `data` settings.
    """
    return find_mislabels(workspace, *find_input(workspace, inputs, data))


def find_input(
    workspace: str | Path, inputs: Paths | None, data: dict[str, Any]
) -> tuple[Settings, list[Source]]:
    require_action(card := read_card(find_version(workspace, None)), "classify")
    last = last_input(Workspace(workspace))
    if not (paths := as_strings(inputs or last.inputs)):
        raise InputError("The last run's input was not a file, or is not known. Name the input.")
    given = ({} if inputs else last.data) | {k: v for k, v in data.items() if v is not None}
    model = {"encoder": card.settings["model"].get("encoder")}
    settings = load_settings(None, None, {"task": card.task, "model": model, "data": given})
    sources = find_sources(paths, settings, str(workspace))
    return with_trained_columns(settings, card.columns, sources, labelled=True), sources


def _not_dropped(home: Workspace) -> Wanted:
    """The patterns of `data.drop` are not kept, but the ledger knows what they let through."""
    if not (ledger := last_input(home).drops and Ledger.load(home.latest_ledger)):
        return lambda source, text: True
    ids, files = set(ledger.ids.tolist()), set(ledger.sources.tolist())
    return lambda source, text: record_id(text) in ids or digest(source.name) not in files


def _read(sources: list[Source], settings: Settings, wanted: Wanted) -> list[_Row]:
    rows, numbers = [], Counter[str | None]()
    for source in sources:
        for record, origin in read_with_origins(source, settings, labelled=True):
            numbers[origin.file] += record.skipped not in NOT_ROWS
            if record.label and not record.skipped and wanted(source, record.text):
                place = Origin(origin.file, origin.line)
                rows.append(_Row(record.text, record.label, place, numbers[origin.file]))
    classes = merge_spellings(count_each(Counter(row.label for row in rows)))
    if len(classes) < 2 or len({row.text for row in rows}) < _FEWEST_RECORDS:
        raise InputError("There are too few labelled records. `textmill inspect` shows why.")
    respelled = spelled_as(classes)
    return [row._replace(label=respelled(row.label)) for row in rows]


def find_mislabels(
    workspace: str | Path, settings: Settings, sources: list[Source]
) -> list[Mislabel]:
    home, card = Workspace(workspace), read_card(find_version(workspace, None))
    rows, ledger = _read(sources, settings, _not_dropped(home)), home.ledger(card.version)
    from textmill.models.linear.learner import score_out_of_fold
    from textmill.tasks.task import load_task

    keys = np.array([key_and_id(row.text, settings)[0] for row in rows])
    # The order in which cross-validation returns them.
    order = np.argsort(keys % _FOLDS, kind="stable")
    rows, keys = [rows[place] for place in order], keys[order]
    if len(set(keys % _FOLDS)) < 2:
        raise InputError("The records are all near-copies of one, so none can judge another.")
    texts, labels = [row.text for row in rows], [row.label for row in rows]
    data, held_out = score_out_of_fold(texts, labels, keys, _FOLDS, settings, card.training, ledger)
    task, classes = (
        load_task(card.task),
        Classes(zip(data.classes, data.counts, strict=True), len(rows)),
    )
    found = task.grade(task.out_of_fold(data, held_out), labels, classes)
    return [
        Mislabel(
            file=rows[place].origin.file or "",
            line=rows[place].origin.line,
            row=rows[place].number,
            text=texts[place],
            label=written(labels[place]),
            suggested=written(answer),
            probability=float(found["confidence"][place]),
            label_probability=float(np.exp(-found["log_loss"][place])),
        )
        for place in np.lexsort((-found["confidence"], -found["log_loss"]))
        if (answer := found["label"][place].decode()) != labels[place]
    ]
