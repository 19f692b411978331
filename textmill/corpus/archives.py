"""Zip and tar archives as folders. Nothing is unpacked to disk.

An archive travels as one source, because a compressed tar can only be read from its start.
"""

import io
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any, BinaryIO, NamedTuple

from textmill.corpus.class_folders import folder_labels
from textmill.corpus.exports import File, sift
from textmill.corpus.listing import WORKSPACE_MARKER, is_archive, printable
from textmill.corpus.readers import format_of
from textmill.corpus.readers.unpacking import (
    CHUNK_BYTES,
    ZIP_DAMAGE,
    check_expansion,
    compression_of,
    open_zip,
)
from textmill.corpus.reading import EMPTY_FILE, NESTED_ARCHIVE, Reading
from textmill.corpus.source import Expansion, Source
from textmill.schemas.settings import Settings

ARCHIVE = "archive"
_BUFFERED_BYTES = 16 << 20  # such a member can be read twice without going back in the archive
_UTF8_NAME = 1 << 11  # a zip flag


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], Any]


def files_in(sources: Iterable[Source], settings: Settings) -> Iterator[Source]:
    """The sources, each archive replaced by its members. Read one before taking the next."""
    for source in sources:
        if source.format == ARCHIVE and source.size and not source.skipped:
            yield from _unpack(Reading(source, settings))
        else:
            yield source


def _unpack(reading: Reading) -> Iterator[Source]:
    archive = reading.source
    with archive.open() as file, ExitStack() as stack:
        compression = compression_of(file)
        damage = ZIP_DAMAGE + (compression.damage if compression else ())
        explained = partial(_explained, reading, damage)
        with explained():
            unpacked = stack.enter_context(compression.open(file)) if compression else file
            is_zip = unpacked.read(4) in (b"PK\3\4", b"PK\5\6")
            unpacked.seek(0)
            listed = (_zip_members if is_zip else _tar_members)(unpacked, reading)
            members = {str(PurePosixPath(one.name.lstrip("/"))): one for one in listed}
        files = _chosen(members, reading)
        labels = {} if archive.label else _labels(files, reading)
        expansion = Expansion(archive.size)
        for one in files:
            member = members[one.path]
            skipped = one.skipped or (NESTED_ARCHIVE if is_archive(one.path) else None)
            opener: Any = partial(_opened, member.open, explained)
            if member.size <= _BUFFERED_BYTES and not skipped:
                with opener() as content:
                    opener = partial(io.BytesIO, content.read())
            yield replace(
                archive,
                name=f"{archive.name}/{printable(one.path)}",
                size=member.size,
                format=one.format or format_of(one.path),
                label=archive.label or labels.get(one.path),
                named=one.path == archive.inside,
                skipped=skipped,
                opener=opener,
                archive=expansion,
            )
        if not files:
            yield replace(archive, skipped=EMPTY_FILE)


def _chosen(members: dict[str, _Member], reading: Reading) -> list[File]:
    """In the archive's own order."""
    inside = reading.source.inside
    workspaces = tuple(
        name.removesuffix(WORKSPACE_MARKER) for name in members if name.endswith(WORKSPACE_MARKER)
    )
    files = [
        File(name, PurePosixPath(name.removeprefix(f"{inside}/")), member.size)
        for name, member in members.items()
        if (not inside or f"{name}/".startswith(f"{inside}/")) and not name.startswith(workspaces)
    ]
    if not (files := sift(files)) and (reading.source.named or inside):
        raise reading.error(f"no files found{f' under {inside}' * bool(inside)}. Check the path.")
    return files


def _labels(files: list[File], reading: Reading) -> dict[str, str]:
    labels = folder_labels({reading.source.full_name: files}, reading.settings.task_spec.labelled)
    return {path: printable(label) for path, label in labels.items()}


def _zip_members(file: BinaryIO, reading: Reading) -> Iterator[_Member]:
    archive = open_zip(file, reading)
    for info in archive.infolist():
        name = _zip_name(info).replace("\\", "/")
        is_link = info.external_attr >> 28 == 0o12
        if not name.endswith("/") and not is_link:
            yield _Member(name, info.file_size, partial(archive.open, info))


def _zip_name(info: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 and doesn't say so."""
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename


class _Bounded:
    """tarfile reads or skips as many bytes as a header asks for."""

    def __init__(self, file: BinaryIO, reading: Reading) -> None:
        self._file, self._reading = file, reading
        self.tell, self.seekable = file.tell, file.seekable

    def read(self, size: int) -> bytes:
        check_expansion(self._reading, self._reading.source.size, self.tell() + size)
        return self._file.read(size)

    def seek(self, position: int) -> int:
        check_expansion(self._reading, self._reading.source.size, position)
        return self._file.seek(position)


def _tar_members(file: BinaryIO, reading: Reading) -> Iterator[_Member]:
    bounded: Any = _Bounded(file, reading)
    archive = tarfile.TarFile(fileobj=bounded)
    unpacked = 0
    for info in archive:
        if info.isfile():
            unpacked += info.size  # a sparse member takes no room
            check_expansion(reading, reading.source.size, unpacked)
            yield _Member(info.name, info.size, partial(archive.extractfile, info))
    # tarfile takes a damaged or missing header for the end, which is a block of zeros.
    if file.tell() != archive.offset + tarfile.BLOCKSIZE:
        raise tarfile.ReadError("unexpected end of data")
    while rest := bounded.read(CHUNK_BYTES):  # a compressed file's checksum comes last
        if rest.strip(b"\0"):
            raise tarfile.ReadError("a header is unreadable")


@contextmanager
def _opened(open_member: Callable[[], Any], explained: Callable[[], Any]) -> Iterator[BinaryIO]:
    with explained(), open_member() as file:
        yield file


@contextmanager
def _explained(reading: Reading, damage: tuple[type[Exception], ...]) -> Iterator[None]:
    errors: tuple[type[Exception], ...] = (tarfile.TarError, *damage)
    try:
        yield
    except errors as error:
        raise reading.error(
            f"is not a zip or tar archive, or is damaged or cut off ({error}). Copy or download "
            "it again."
        ) from None
