"""From a source to clean records."""

import re
import unicodedata
from collections.abc import Iterator

from textmill.corpus.readers import reader_of
from textmill.corpus.reading import BINARY_FILE, EMPTY_FILE, NotTextError, Reading, Row
from textmill.corpus.source import Source
from textmill.schemas.records import Record
from textmill.schemas.settings import Settings


def read_records(source: Source, settings: Settings, *, labelled: bool = True) -> Iterator[Record]:
    """Every row in order, with a reason on those that must not be used.

    Records have labels only if the task has them, and only if `labelled`.
    """
    required = labelled and settings.task_spec.labelled
    return clean_records(Reading(source, settings, "required" if required else "ignored"))


def clean_records(reading: Reading) -> Iterator[Record]:
    data = reading.settings.data
    drop = {_clean(text) for text in data.drop}
    patterns = [re.compile(unicodedata.normalize("NFC", text)) for text in data.drop_patterns]
    required = reading.labels == "required"
    folder_label = None if reading.labels == "ignored" else reading.source.label
    for text, label, skipped in _rows(reading):
        text = _clean(text)
        if label is not None:
            label = _clean(label) or None
        elif not reading.layout.label_column:
            label = folder_label
        if skipped:
            pass
        elif not text:
            skipped = "empty"
        elif text in drop:
            skipped = "dropped by data.drop"
        elif patterns and any(pattern.search(text) for pattern in patterns):
            skipped = "dropped by data.drop_patterns"
        elif required and label is None:
            skipped = "no label"
        yield Record(text, label, skipped)


def _rows(reading: Reading) -> Iterator[Row]:
    source = reading.source
    if source.skipped or not (source.size or source.span or source.tfds_split):
        yield "", None, source.skipped or EMPTY_FILE
        return
    reading.layout.format = source.format or "unknown"
    try:
        yield from reader_of(source).read(reading)
    except NotTextError:
        # An image among the texts is a stray. A .txt or .csv that is not text is damaged.
        if source.named or source.format:
            raise
        yield "", None, BINARY_FILE


def _clean(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        # Files that were joined with `cat` have BOMs in the middle. Inside a line, U+FEFF is text.
        text = unicodedata.normalize("NFC", text.lstrip("\ufeff"))
    # Fixed-width exports pad with NUL, and DOS ended a file with Ctrl-Z.
    return text.strip().strip("\0\x1a").strip()
