"""From a source to clean records."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain

from textmill.corpus.archives import files_in
from textmill.corpus.cleaning import clean
from textmill.corpus.labels import as_set, is_set, labels_in
from textmill.corpus.readers import reader_of
from textmill.corpus.readers.messages import OTHER_AUTHOR
from textmill.corpus.reading import BINARY_FILE, EMPTY_FILE, NotTextError, Origin, Reading, Row
from textmill.corpus.source import Source
from textmill.schemas.records import Record
from textmill.schemas.settings import Settings

# What pandas and spreadsheets write for a value that is missing or could not be worked out.
_NO_LABELS = ("", "NaN", "#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")


def read_records(source: Source, settings: Settings, *, labelled: bool = True) -> Iterator[Record]:
    """Every row in order, with a reason on those that must not be used.

    Records have labels only if the task has them, and only if `labelled`.
    """
    required = labelled and settings.task_spec.labelled
    return chain.from_iterable(
        clean_records(Reading(file, settings, "required" if required else "ignored"))
        for file in files_in([source], settings)
    )


def read_with_origins(
    source: Source, settings: Settings, *, labelled: bool
) -> Iterator[tuple[Record, Origin]]:
    """As `read_records`, with where each came from."""
    for file in files_in([source], settings):
        origin = Origin(file.name)
        reading = Reading(file, settings, "required" if labelled else "ignored", origin=origin)
        for record in clean_records(reading):
            yield record, replace(origin)


def clean_records(reading: Reading) -> Iterator[Record]:
    data = reading.settings.data
    drop = {clean(text) for text in data.drop}
    patterns = [re.compile(unicodedata.normalize("NFC", text)) for text in data.drop_patterns]
    authors = data.authors
    required = reading.labels == "required"
    folder_label = None if reading.labels == "ignored" else reading.source.label
    if folder_label and reading.settings.task_spec.several_labels:
        folder_label = as_set([folder_label])
    for text, label, skipped in _rows(reading):
        text = clean(text, reading.rendered)
        if label is not None:
            label = _clean_label(label)
        elif not reading.layout.label_column:
            label = folder_label
        if skipped:
            pass
        elif not text:
            skipped = "empty"
        elif authors and not reading.authors:
            skipped = OTHER_AUTHOR
        elif text in drop:
            skipped = "dropped by data.drop"
        elif patterns and any(pattern.search(text) for pattern in patterns):
            skipped = "dropped by data.drop_patterns"
        elif required and label is None:
            skipped = "no label"
        yield Record(text, label, skipped)


@lru_cache(maxsize=4096)
def _clean_label(label: str) -> str | None:
    if is_set(label):
        cleaned = [*map(_clean_label, labels_in(label))]
        return as_set(filter(None, cleaned)) if any(cleaned) or not cleaned else None
    return None if (label := clean(label)) in _NO_LABELS else label


def _rows(reading: Reading) -> Iterator[Row]:
    source = reading.source
    if source.skipped or not (source.size or source.span or source.tfds_split):
        yield "", None, source.skipped or EMPTY_FILE
        return
    reader = reader_of(source)
    reading.layout.format, reading.rendered = source.format or "unknown", reader.renders
    try:
        yield from reader.read(reading)
    except NotTextError:
        # An image among the texts is a stray. A .txt or .csv that is not text is damaged.
        if source.named or source.format:
            raise
        yield "", None, BINARY_FILE
