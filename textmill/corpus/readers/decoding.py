"""From a file's bytes to its text and lines, in bounded memory."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import AnyStr

import chardet

from textmill.corpus.reading import NotTextError, Reading
from textmill.schemas import limits
from textmill.schemas.errors import InputError

DETECTION_BYTES = 64 << 20
_QUICK_BYTES = 16 << 20
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_ERAS = chardet.EncodingEra.ALL & ~chardet.EncodingEra.MAINFRAME
_SHORT_BYTES = 10_000
# Windows's curly quotes, dashes and ellipsis, which are letters in the Mac and DOS code pages.
_APOSTROPHE = rb"\x92(?:[sdmt]|re|ve|ll)\b"
_WINDOWS_MARKS = re.compile(rb"(?:[\t-\r -~\x85\x91\x93-\x97\xa0]|\x92\B|%b)*+" % _APOSTROPHE)
_USED_AS_QUOTES = re.compile(rb"[A-Za-z]%b|\B\x91\w[ -~]*\x92\B|\B\x93\w[ -~]*\x94\B" % _APOSTROPHE)
_ZEROED = "\0" * 8  # what a crash or an unfinished download leaves


def read_blocks(chunks: Iterator[bytes], reading: Reading) -> Iterator[str]:
    """The text in pieces of about a megabyte, with no BOM and with "\\n" line ends."""
    source = reading.source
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


def well_formed(text: str) -> str:
    """JSON, RTF and UTF-7 can spell half an emoji, which UTF-8 cannot store."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def too_long(reading: Reading, line: int | None, advice: str) -> InputError:
    return reading.error(
        f"a record is longer than the limit of {limits.RECORD_CHARACTERS:,} characters. {advice}",
        line,
    )


def detect_encoding(data: bytes) -> str | None:
    """None if it is not text."""
    # On any file, chardet loads its language models, which takes as long as reading megabytes.
    if len(data) < _QUICK_BYTES and len(data.translate(None, _CONTROLS)) == len(data):
        with suppress(UnicodeError):
            return "utf-8-sig" if data.decode().startswith("\ufeff") else "utf-8"
    # A few words give chardet too little to go by, and it takes an apostrophe for `í`.
    if len(data) < _SHORT_BYTES and _WINDOWS_MARKS.fullmatch(data) and _USED_AS_QUOTES.search(data):
        return "cp1252"
    if b"\x1b" in data:  # chardet takes a coloured log for a binary file
        data = data.replace(b"\x1b[", b"[")
    guess = chardet.detect(data, encoding_era=_ERAS, max_bytes=len(data) or 1)["encoding"]
    if guess is None:
        return None
    # Only the start of a huge file was seen, and ASCII is a subset of UTF-8.
    name = "utf-8" if guess == "ascii" else codecs.lookup(guess).name
    return name if name.startswith("utf") or not _is_mostly_utf8(data) else "utf-8"


def _is_mostly_utf8(data: bytes) -> bool:
    """For one stray byte chardet names a code page, and often as confidently as a right one."""
    text = data.decode(errors="ignore")
    decoded = len(text) - len(text.encode("ascii", "ignore"))
    return decoded >= len(data) - len(text.encode()) and decoded > 0


def _detect(data: bytes, reading: Reading) -> str:
    if encoding := detect_encoding(data):
        return encoding
    raise NotTextError(
        f"{reading.source.name}: is not text, or is damaged. Save it as plain text, CSV or "
        "another format that textmill reads. If it is text, name it .txt and give --encoding."
    )


def _undecodable(reading: Reading, error: UnicodeError, line: int) -> InputError:
    encoding = str(reading.layout.encoding)
    if isinstance(error, UnicodeDecodeError):
        codec = error.encoding if error.encoding.startswith("utf") else "latin-1"
        before = error.object[: error.start].decode(codec, "replace")
        line += before.count("\n") + before.count("\r") - before.count("\r\n")
    return reading.error(
        f"is not valid {encoding} text. The line has a stray byte, or the file is cut off or needs "
        "another --encoding.",
        line,
    )
