"""A file's bytes, out of gzip, bzip2, xz or Zstandard, and under the limit on expansion."""

import io
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, BinaryIO, NamedTuple

from textmill.corpus.reading import Reading
from textmill.schemas import limits

CHUNK_BYTES = 1 << 20
# zipfile raises RuntimeError for flags that it cannot handle, and the last two for a bad offset.
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError)


class Compression(NamedTuple):
    name: str
    suffix: str
    magic: bytes
    module: str
    error: str = ""
    """The module's own exception, if it has one."""

    def open(self, file: BinaryIO) -> Any:
        return import_module(self.module).open(file)

    @property
    def damage(self) -> tuple[type[Exception], ...]:
        return EOFError, OSError, getattr(import_module(self.module), self.error, zlib.error)


COMPRESSIONS = [
    Compression("gzip", ".gz", rb"\x1f\x8b", "gzip"),
    Compression("bzip2", ".bz2", rb"BZh[1-9](1AY&SY|\x17rE8P\x90)", "bz2"),
    Compression("xz", ".xz", rb"\xfd7zXZ\0", "lzma", "LZMAError"),
    Compression("zstd", ".zst", rb"\(\xb5/\xfd|[P-_]\*M\x18", "backports.zstd", "ZstdError"),
]


def compression_of(file: BinaryIO) -> Compression | None:
    """By content, since browsers unpack a download and keep its name."""
    start = file.read(10)
    file.seek(0)
    return next((one for one in COMPRESSIONS if re.match(one.magic, start)), None)


def read_chunks(reading: Reading) -> Iterator[bytes]:
    with reading.source.open() as file:
        if not reading.source.span and (compression := compression_of(file)):
            yield from _unpack(file, compression, reading)
            return
        start, stop = reading.source.span or (0, sys.maxsize)
        file.seek(start)
        while chunk := file.read(min(CHUNK_BYTES, stop - file.tell())):
            yield chunk


@contextmanager
def open_seekable(reading: Reading) -> Iterator[BinaryIO]:
    """For formats that are read out of order, which a compressed stream cannot afford."""
    with reading.source.open() as file:
        if not reading.source.archive and not compression_of(file):
            yield file
            return
    whole = io.BytesIO()
    for chunk in read_chunks(reading.whole()):
        whole.write(chunk)
    whole.seek(0)
    yield whole


def open_zip(file: BinaryIO, reading: Reading) -> zipfile.ZipFile:
    """zipfile stops at a member's stated size, so the limit is checked before any is read."""
    archive = zipfile.ZipFile(file)
    check_expansion(reading, reading.source.size, sum(one.file_size for one in archive.filelist))
    if any(one.flag_bits & 1 for one in archive.filelist):
        raise reading.error("is locked with a password. Save it again with none.")
    # With other methods, zipfile unpacks without a bound before it looks at that size.
    if {one.compress_type for one in archive.filelist} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise reading.error("is damaged, or packed by a method other than Deflate. Pack it again.")
    return archive


def check_expansion(reading: Reading, packed: int, unpacked: int) -> None:
    if archive := reading.source.archive:
        archive.unpacked += unpacked - archive.by_member.get(reading.source.name, 0)
        archive.by_member[reading.source.name] = unpacked
        packed, unpacked = archive.packed, archive.unpacked
    if unpacked > max(limits.EXPANSION_FREE_BYTES, limits.EXPANSION * packed):
        raise reading.error(
            f"expands to more than {limits.EXPANSION} times its size, which is the limit. If it "
            "really is text, store it uncompressed, as plain text or CSV."
        )


def _unpack(file: BinaryIO, compression: Compression, reading: Reading) -> Iterator[bytes]:
    line = 1
    with compression.open(file) as unpacked:
        try:
            # read1, because read would throw away the good lines before the damage.
            while chunk := unpacked.read1(CHUNK_BYTES):
                check_expansion(reading, file.tell(), unpacked.tell())
                line += chunk.count(b"\n")
                yield chunk
        except compression.damage as error:
            raise reading.error(
                f"the {compression.name} data is damaged or cut off ({error}). Copy or download "
                "it again.",
                line,
            ) from None
