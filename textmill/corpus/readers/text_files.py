"""What the formats that are text share: decoding, and cutting a large file at its lines."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import BinaryIO

from textmill.corpus.readers.decoding import read_blocks, take
from textmill.corpus.readers.reader import Reader
from textmill.corpus.readers.unpacking import CHUNK_BYTES, compression_of, read_chunks
from textmill.corpus.reading import EMPTY_FILE, NotTextError, Reading, Row
from textmill.corpus.source import Source

HEAD_CHARACTERS = 200_000


class TextReader(Reader):
    """`head` is the start of the whole file, even when only a part of it is read."""

    def __init__(self, *kinds: "TextReader") -> None:
        """`kinds` are formats that share this one's file names."""
        self._kinds = kinds

    @abstractmethod
    def read_text(self, reading: Reading, blocks: Iterator[str], head: str) -> Iterator[Row]: ...

    def recognises(self, head: str, reading: Reading) -> bool:
        """Whether a file that is named as another is in this format."""
        return False

    def has_a_record_a_line(self, head: str, reading: Reading) -> bool:
        return False

    def reader_for(self, head: str, reading: Reading) -> "TextReader":
        kind = next((kind for kind in self._kinds if kind.recognises(head, reading)), None)
        return kind.reader_for(head, reading) if kind else self

    def read(self, reading: Reading) -> Iterator[Row]:
        return self.read_bytes(reading, read_chunks(reading))

    def read_bytes(self, reading: Reading, chunks: Iterator[bytes]) -> Iterator[Row]:
        head, blocks = _open_text(chunks, reading)
        if not head:
            if reading.source.named:
                raise reading.error("the file is empty. Leave it out, or name its folder.")
            return iter([("", None, EMPTY_FILE)])
        whole = reading.whole()
        if reading.source.span:
            head, _ = _open_text(read_chunks(whole), whole)
        reader = self.reader_for(head, whole)
        reader.claim(reading)
        return reader.read_text(reading, blocks, head)

    def split(self, reading: Reading, part_bytes: int) -> list[Source]:
        source = reading.source
        if source.size < 2 * part_bytes:
            return [source]
        with source.open() as file:
            if compression_of(file) or not self.can_cut_at_lines(reading):
                return [source]
            starts = [0]
            while (start := _next_line(file, starts[-1] + part_bytes)) < source.size:
                starts.append(start)
        # The format is now known to be text, which spares each part the test for a binary file.
        return [
            replace(
                source, span=(start, stop), size=stop - start, encoding="utf-8", format=self.name
            )
            for start, stop in pairwise([*starts, source.size])
        ]

    def can_cut_at_lines(self, reading: Reading) -> bool:
        try:
            head, _ = _open_text(read_chunks(reading), reading)
        except NotTextError:
            return False
        is_utf8 = reading.layout.encoding in ("utf-8", "utf-8-sig")
        return is_utf8 and self.reader_for(head, reading).has_a_record_a_line(head, reading)


def _open_text(chunks: Iterator[bytes], reading: Reading) -> tuple[str, Iterator[str]]:
    """The start of the text, and all of it."""
    blocks = read_blocks(chunks, reading)
    first = take(blocks, HEAD_CHARACTERS)
    return "".join(first)[:HEAD_CHARACTERS], chain(first, blocks)


def _next_line(file: BinaryIO, position: int) -> int:
    """Where the first line after a position starts, or a place at or past the end."""
    file.seek(position)
    while chunk := file.readline(CHUNK_BYTES):
        position += len(chunk)
        if chunk.endswith(b"\n"):
            break
    return position
