"""A record as the readers yield it."""

from typing import Literal, NamedTuple

Unit = Literal["line", "paragraph", "file"]
Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")


class Record(NamedTuple):
    """One line, paragraph, file or table row.

    A record that must not be used still flows, with its reason, so that every consumer can
    account for it.
    """

    text: str
    label: str | None = None
    skipped: str | None = None
