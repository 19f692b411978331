"""From a file's bytes to its text and lines, in bounded memory."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import AnyStr, BinaryIO

import chardet

from textmill.corpus.reading import NotTextError, Reading
from textmill.schemas import limits
from textmill.schemas.errors import InputError

CHUNK_BYTES = 1 << 20
DETECTION_BYTES = 64 << 20
_GZIP_MAGIC = b"\x1f\x8b"
_ZEROED = "\0" * 8  # what a crash or an unfinished download leaves


def read_blocks(reading: Reading) -> Iterator[str]:
    """The text in pieces of about a megabyte, with no BOM and with "\\n" line ends."""
    source = reading.source
    chunks = _read_chunks(reading)
    encoding = source.encoding or reading.settings.data.encoding
    # Reading ahead also trips the limit on expansion before any time is spent on records.
    head = [] if source.encoding else take(chunks, DETECTION_BYTES)
    if not encoding or not source.format:
        detected = _detect(b"".join(head), reading)
        encoding = encoding or detected
    chunks = chain(iter(head), chunks)
    del head
    reading.layout.encoding = encoding
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    line, at_start = 1, True
    for chunk in chain(chunks, [b""]):
        try:
            block = decoder.decode(chunk, final=not chunk)
        except UnicodeError as error:
            raise _undecodable(reading, error, line) from None
        if (zeroed := block.find(_ZEROED)) >= 0:
            raise reading.error(
                "a run of zero bytes shows that the file is damaged. Restore it or leave it out.",
                line + block.count("\n", 0, zeroed),
            )
        line += block.count("\n")
        if block:
            yield block.lstrip("\ufeff") if at_start else block
            at_start = False


def split_lines(blocks: Iterable[str], reading: Reading) -> Iterator[str]:
    """Lines without their ends. Unlike `str.splitlines`, a form feed or U+2028 ends none."""
    pending: list[str] = []
    length, number = 0, 1
    for block in blocks:
        first, *others = block.split("\n")
        pending.append(first)
        length += len(first)
        if length > limits.RECORD_CHARACTERS:
            raise too_long(reading, number, "Break it into lines.")
        if others:
            whole = "".join(pending)
            pending = [others.pop()]
            length = len(pending[0])
            number += len(others) + 1
            yield whole
            yield from others
    if length:
        whole = "".join(pending)
        pending.clear()
        yield whole


def take(pieces: Iterator[AnyStr], length: int) -> list[AnyStr]:
    """The next pieces, until they reach a length or run out."""
    taken = []
    while length > 0 and (piece := next(pieces, None)) is not None:
        taken.append(piece)
        length -= len(piece)
    return taken


def too_long(reading: Reading, line: int | None, advice: str) -> InputError:
    return reading.error(
        f"a record is longer than the limit of {limits.RECORD_CHARACTERS:,} characters. {advice}",
        line,
    )


def check_expansion(reading: Reading, packed: int, unpacked: int) -> None:
    if unpacked > max(limits.EXPANSION_FREE_BYTES, limits.EXPANSION * packed):
        raise reading.error(
            f"expands to more than {limits.EXPANSION} times its size, which is the limit. If it "
            "really is text, store it uncompressed, as plain text or CSV."
        )


def is_gzip(file: BinaryIO) -> bool:
    """By content, since browsers unpack a download and keep its name."""
    magic = file.read(len(_GZIP_MAGIC))
    file.seek(0)
    return magic == _GZIP_MAGIC


def _detect(data: bytes, reading: Reading) -> str:
    era = chardet.EncodingEra.MODERN_WEB
    encoding = chardet.detect(data, encoding_era=era, max_bytes=len(data) or 1)["encoding"]
    if encoding is None:
        raise NotTextError(
            f"{reading.source.name}: is not text, or is damaged. Save it as plain text, CSV, TSV, "
            "JSON, Parquet or .xlsx. If it is text, name it .txt and give --encoding."
        )
    # Only the start of a huge file was seen, and ASCII is a subset of UTF-8.
    return "utf-8" if encoding == "ascii" else codecs.lookup(encoding).name


def _undecodable(reading: Reading, error: UnicodeError, line: int) -> InputError:
    encoding = str(reading.layout.encoding)
    if isinstance(error, UnicodeDecodeError):
        codec = error.encoding if error.encoding.startswith("utf") else "latin-1"
        before = error.object[: error.start].decode(codec, "replace")
        line += before.count("\n") + before.count("\r") - before.count("\r\n")
    return reading.error(
        f"is not valid {encoding} text. The file is damaged or cut off, or else it needs another "
        "--encoding.",
        line,
    )


def _read_chunks(reading: Reading) -> Iterator[bytes]:
    with reading.source.open() as file:
        if not reading.source.span and is_gzip(file):
            yield from _unpack(file, reading)
            return
        start, stop = reading.source.span or (0, sys.maxsize)
        file.seek(start)
        while chunk := file.read(min(CHUNK_BYTES, stop - file.tell())):
            yield chunk


def _unpack(file: BinaryIO, reading: Reading) -> Iterator[bytes]:
    line = 1
    with gzip.GzipFile(fileobj=file) as unpacked:
        try:
            # read1, because read would throw away the good lines before the damage.
            while chunk := unpacked.read1(CHUNK_BYTES):
                check_expansion(reading, file.tell(), unpacked.tell())
                line += chunk.count(b"\n")
                yield chunk
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise reading.error(
                f"the gzip data is damaged or cut off ({error}). Copy or download it again.", line
            ) from None
