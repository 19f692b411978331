"""A model reads a table by the columns that it was trained on, where the table has them."""

from collections.abc import Sequence
from itertools import product

from textmill.corpus.records import read_records
from textmill.corpus.source import Source
from textmill.schemas.card import Columns
from textmill.schemas.errors import InputError
from textmill.schemas.settings import Settings

_TRIED_FILES = 20


def with_trained_columns(
    settings: Settings, trained: Columns, sources: Sequence[Source], labelled: bool
) -> Settings:
    """Columns that the user names now come first."""
    data = settings.data
    texts = _choices(data.text_columns, trained.text)
    labels = _choices(data.label_columns, trained.label if labelled else [])
    separator = data.label_separator or trained.label_separator
    *tried, as_given = (
        settings.model_copy(
            update={
                "data": data.model_copy(
                    update={
                        "text_column": text,
                        "label_column": label,
                        "label_separator": separator,
                    }
                )
            }
        )
        for text, label in product(texts, labels)
    )
    return next((one for one in tried if _fits(one, sources, labelled)), as_given)


def _choices(given: list[str], trained: list[str]) -> list[list[str] | None]:
    """A column's number says nothing of another file."""
    is_useful = trained and not given and not any(map(str.isdecimal, trained))
    return [trained, None] if is_useful else [given or None]


def _fits(settings: Settings, sources: Sequence[Source], labelled: bool) -> bool:
    try:
        for source in sources[:_TRIED_FILES]:
            next(read_records(source, settings, labelled=labelled), None)
    except InputError:
        return False
    return True
