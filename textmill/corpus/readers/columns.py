"""Which columns of a table hold the text and the label."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from textmill.corpus.cleaning import clean
from textmill.corpus.reading import Reading
from textmill.schemas.settings import DataSettings


def _names(*tiers: str) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(tier.split()) for tier in tiers)


# The first tier with a match decides. Titles are absent: they often stand beside the real text.
_TEXT_NAMES = _names(
    "text",
    "article body comment content document lyrics message review sentence tweet utterance",
)
_LABEL_NAMES = _names(
    "label", "category class intent labels polarity sentiment target topic", "rating stars"
)
_SET_NAMES = frozenset({"categories", "classes", "intents", "labels", "tags", "topics"})
_ID_NAMES = frozenset({"", "id", "idx", "index", "unnamed: 0"})
_USUAL_NAMES = frozenset().union(*_TEXT_NAMES, *_LABEL_NAMES, _ID_NAMES) - {""}
_LIKE_TEXT = re.compile(r"\w+[ _-]?text|text[ _-]?(body|content)")
_ONE_WORD = re.compile(r"[^\W\d]\w{0,39}")
NAME_LIKE = re.compile(r"([\w#][\w.:#/()-]*( [\w.:#/()-]+){0,3})?")
_LISTED = 30


class Columns(NamedTuple):
    texts: list[int]
    labels: list[int]
    """None, one, or a column of 0 and 1 for each label."""

    def others(self, names: Sequence[str]) -> dict[int, str]:
        """Those that a record's text doesn't repeat, each under a name of its own."""
        named: dict[int, str] = {}
        for place, name in enumerate(name.strip() for name in names):
            if [place] != self.texts:
                taken = not name or name in named.values()
                named[place] = f"{name or 'column'}_{place + 1}" if taken else name
        return named


def join_cells(cells: list[str]) -> str:
    """Several text columns as one text, each on a line of its own."""
    return cells[0] if len(cells) == 1 else "\n".join(filter(None, map(clean, cells)))


def fold(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def column_names(data: DataSettings) -> frozenset[str]:
    """The cells that mark their row as a header, folded."""
    given = [fold(option) for option in (*data.text_columns, *data.label_columns)]
    return _USUAL_NAMES.union(name for name in given if not name.isdecimal())


def is_column_name(cell: str, data: DataSettings) -> bool:
    return fold(cell) in column_names(data)


def text_candidates(names: Sequence[str], data: DataSettings) -> list[int]:
    if data.text_column:
        return [i for option in data.text_columns for i in _given(names, option)]
    labels = _label_candidates(names, data)
    others = {i: fold(name) for i, name in enumerate(names) if [i] != labels}
    for tier in _TEXT_NAMES:
        if found := [i for i, name in others.items() if name in tier]:
            return found
    if found := [i for i, name in others.items() if _LIKE_TEXT.fullmatch(name)]:
        return found
    rest = [i for i, name in others.items() if name not in _ID_NAMES]
    # A lone column's first cell is a record, and no name, unless it is one word.
    if len(rest) == 1 and (len(labels) == 1 or _ONE_WORD.fullmatch(others[rest[0]])):
        return rest
    return []


def choose_columns(names: Sequence[str], reading: Reading, line: int | None = None) -> Columns:
    data = reading.settings.data
    texts = text_candidates(names, data)
    for option in data.text_columns or [""]:
        if len(found := _given(names, option) if option else texts) != 1:
            raise reading.error(_problem("text", option, names, found), line)
    labels = [] if reading.labels == "ignored" else _choose_labels(names, texts, reading, line)
    layout = reading.layout
    layout.columns = [name.strip() for name in names]
    layout.text_columns = [names[text].strip() for text in texts]
    layout.label_columns = [names[label].strip() for label in labels]
    layout.text_column = layout.text_columns[0]
    layout.label_column = next(iter(layout.label_columns), None)
    return Columns(texts, labels)


def _choose_labels(
    names: Sequence[str], texts: list[int], reading: Reading, line: int | None
) -> list[int]:
    data, labels = reading.settings.data, _label_candidates(names, reading.settings.data)
    if reading.labels != "required":
        return labels if len(labels) == 1 and labels[0] not in texts else []
    rest = [i for i, name in enumerate(names) if i not in texts and fold(name) not in _ID_NAMES]
    several = reading.settings.task_spec.several_labels
    if several and not data.label_column:
        labels = [i for i in rest if fold(names[i]) in _SET_NAMES] or labels
    if not labels and not data.label_column:
        if reading.source.label is not None:
            return []
        if several and len(rest) > 1:
            return rest
    for option in data.label_columns or [""]:
        if len(found := _given(names, option) if option else labels) != 1:
            raise reading.error(_problem("label", option, names, found), line)
    if both := [label for label in labels if label in texts]:
        raise reading.error(
            f"{names[both[0]]!r} cannot be both the text and the label. Change --text-column or "
            "--label-column.",
            line,
        )
    return labels


def _label_candidates(names: Sequence[str], data: DataSettings) -> list[int]:
    if data.label_column:
        return [i for option in data.label_columns for i in _given(names, option)]
    taken = text_candidates(names, data) if data.text_column else []
    for tier in _LABEL_NAMES:
        if found := [i for i, name in enumerate(names) if fold(name) in tier and i not in taken]:
            return found
    return []


def _given(names: Sequence[str], option: str) -> list[int]:
    """By exact name, else by name in any letter case, else by number from 1."""
    return (
        [i for i, name in enumerate(names) if name == option]
        or [i for i, name in enumerate(names) if fold(name) == fold(option)]
        or [i for i in range(len(names)) if str(i + 1) == option]
    )


def _problem(role: str, option: str | None, names: Sequence[str], found: list[int]) -> str:
    if found:
        cause = f"more than one column could be the {role}"
    else:
        cause = f"there is no column {option!r}" if option else f"no column is clearly the {role}"
    listed = ", ".join(repr(name.strip()[:40]) for name in names[:_LISTED])
    if len(names) > _LISTED:
        listed += f" and {len(names) - _LISTED:,} more"
    return (
        f"{cause}. The columns are {listed}. Choose one with --{role}-column: by name, or by "
        "number from 1 if the table has no header."
    )
