"""One file, a part of one, a member of an archive, or one split of a TFDS data set."""

import io
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import BinaryIO

from textmill.schemas.records import Split
from textmill.storage.filesystem import GCS, explained, filesystem


@dataclass
class Expansion:
    """An archive's bytes. Members that are compressed themselves share its limit."""

    packed: int
    unpacked: int = 0
    by_member: dict[str, int] = field(default_factory=dict)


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
    inside: str = ""
    """The folder or file of an archive that is read, if not all of it."""
    opener: Callable[[], AbstractContextManager[BinaryIO]] | None = field(
        default=None, compare=False
    )
    """For bytes that have no path. Such a source cannot travel to a worker."""
    archive: Expansion | None = field(default=None, compare=False)

    @property
    def full_name(self) -> str:
        return f"{self.name}/{self.inside}" if self.inside else self.name

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        with explained(self.name), self.opener() if self.opener else _open(self.path) as file:
            yield file


def _open(path: str) -> BinaryIO:
    store = filesystem(path)
    file = store.open(path, "rb")
    if not path.startswith(GCS) or file.details.get("contentEncoding") != "gzip":
        return file
    # gcsfs's HTTP client would unpack such an object, and gcsfs then cut it at its stored size.
    # It is fetched whole, as Cloud Storage doesn't promise ranges of it.
    file.close()
    as_stored = type(store)(session_kwargs={"auto_decompress": False})
    return io.BytesIO(as_stored.cat_file(path))
