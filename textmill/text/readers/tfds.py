"""`tfds:NAME`: a TensorFlow Datasets data set, with its own splits and class names."""

from collections.abc import Iterator, Sequence

from textmill.schemas.errors import InputError
from textmill.schemas.records import Split
from textmill.text.readers.reading import Reading, Row
from textmill.text.readers.source import Source

PREFIX = "tfds:"


def find(given: str, split: Split, also: Sequence[Split]) -> list[Source]:
    raise InputError(f"{given}: TFDS input is not available.")


def read(reading: Reading) -> Iterator[Row]:
    raise reading.error("TFDS input is not available.")
