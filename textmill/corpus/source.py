"""One file, a part of one, or one split of a TFDS data set."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO

from textmill.schemas.records import Split
from textmill.storage.filesystem import explained, filesystem


@dataclass(frozen=True)
class Source:
    path: str
    name: str
    """Short, and relative to the input."""
    size: int
    split: Split = "train"
    format: str | None = "text"
    """The reader that its name calls for. With none it may be text, or anything else."""
    label: str | None = None
    """The class folder that the file lies in. Only classifiers use it."""
    named: bool = True
    """Whether the user named this very file, rather than a folder or glob that holds it."""
    skipped: str | None = None
    """Why the whole file is left unread."""
    checksum: str | None = None
    """The checksum that an object store keeps."""
    tfds_split: str | None = None
    span: tuple[int, int] | None = None
    """A part's bytes, or its Parquet row groups, as start and stop."""
    encoding: str | None = None
    """A part's encoding, which is that of the whole file."""

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        with (
            explained(self.name),
            filesystem(self.path).open(self.path, "rb") as file,
        ):
            yield file
