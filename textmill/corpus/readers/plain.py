"""Plain text, by line, paragraph or file."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat

from textmill.corpus.passages import PASSAGE_CHARACTERS, sentences
from textmill.corpus.readers.decoding import split_lines, take, too_long
from textmill.corpus.readers.documents import refuse_without_labels
from textmill.corpus.readers.reader import Reader
from textmill.corpus.readers.text_files import TextReader
from textmill.corpus.readers.unpacking import read_chunks
from textmill.corpus.readers.wrapping import unwrap, wrap_width
from textmill.corpus.reading import Reading, Row
from textmill.schemas import limits

_JUDGED_LINES = 1_000
_TITLE_LINES = 4  # a book on one line may have so many lines above it


class PlainReader(TextReader):
    name = "text"
    extensions = (".txt", ".text", ".tokens")

    def __init__(self, text_formats: Sequence[TextReader], others: Sequence[Reader]) -> None:
        super().__init__(*text_formats)
        self._signed = [(other.signature, other) for other in others if other.signature]

    def read(self, reading: Reading) -> Iterator[Row]:
        chunks = read_chunks(reading)
        start = next(chunks, b"")
        if not reading.source.span and (other := self._signed_by(start)):
            other.claim(reading)
            return other.read(reading)
        return self.read_bytes(reading, chain([start], chunks) if start else chunks)

    def can_cut_at_lines(self, reading: Reading) -> bool:
        start = next(read_chunks(reading))
        return not self._signed_by(start) and super().can_cut_at_lines(reading)

    def has_a_record_a_line(self, head: str, reading: Reading) -> bool:
        return reading.unit == "line" and not _wrap_width(head, reading)

    def read_text(self, reading: Reading, blocks: Iterator[str], head: str) -> Iterator[Row]:
        refuse_without_labels(reading, "plain text")
        texts = _UNITS[reading.unit](blocks, reading)
        if width := _wrap_width(head, reading):
            reading.layout.format = "wrapped text"
            texts = unwrap(texts, width)
        elif _is_a_book_on_one_line(head, reading):
            texts = _long_lines_in_sentences(texts)
        return zip(texts, repeat(None), repeat(None))

    def _signed_by(self, start: bytes) -> Reader | None:
        return next((other for signature, other in self._signed if signature.match(start)), None)


def _is_automatic(reading: Reading) -> bool:
    """A classifier's records are whole files or, where it is to label them, lines as they stand."""
    return reading.settings.data.unit is None and not reading.settings.task_spec.labelled


def _wrap_width(head: str, reading: Reading) -> int | None:
    if not _is_automatic(reading):
        return None
    return wrap_width(head.split("\n", _JUDGED_LINES)[:_JUDGED_LINES])


def _is_a_book_on_one_line(head: str, reading: Reading) -> bool:
    if not _is_automatic(reading):
        return False
    lines = [line for line in head.split("\n", 50) if line.strip()]
    return len(lines) <= _TITLE_LINES + 1 and head.count("\n") < 50


def _long_lines_in_sentences(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        yield from sentences(line) if len(line) > PASSAGE_CHARACTERS else [line]


def _paragraphs(blocks: Iterator[str], reading: Reading) -> Iterator[str]:
    lines: list[str] = []
    length = 0
    for number, line in enumerate(split_lines(blocks, reading), 1):
        if line and not line.isspace():
            length += len(line) + bool(lines)
            if length > limits.RECORD_CHARACTERS:
                raise too_long(reading, number - len(lines), "Use --unit line.")
            lines.append(line)
        elif lines:
            yield "\n".join(lines)
            lines, length = [], 0
    if lines:
        yield "\n".join(lines)


def _whole_file(blocks: Iterator[str], reading: Reading) -> Iterator[str]:
    pieces = take(blocks, limits.RECORD_CHARACTERS + 1)
    if sum(map(len, pieces)) > limits.RECORD_CHARACTERS:
        raise too_long(reading, None, "Use --unit line or --unit paragraph.")
    text = "".join(pieces)
    pieces.clear()
    yield text


_UNITS = {"line": split_lines, "paragraph": _paragraphs, "file": _whole_file}
