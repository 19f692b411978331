"""Plain text, by line, paragraph or file."""

from collections.abc import Iterator, Sequence
from itertools import repeat

from textmill.corpus.readers.decoding import split_lines, take, too_long
from textmill.corpus.readers.text_files import TextReader
from textmill.corpus.reading import Reading, Row
from textmill.schemas import limits


class PlainReader(TextReader):
    name = "text"
    extensions = (".txt", ".text", ".md", ".tokens")

    def __init__(self, others: Sequence[TextReader]) -> None:
        self._others = others

    def reader_for(self, head: str, reading: Reading) -> TextReader:
        return next((other for other in self._others if other.recognises(head, reading)), self)

    def has_a_record_a_line(self, head: str, reading: Reading) -> bool:
        return reading.unit == "line"

    def read_text(self, reading: Reading, blocks: Iterator[str], head: str) -> Iterator[Row]:
        if reading.labels == "required" and reading.source.label is None and reading.source.named:
            raise reading.error(
                "plain text has no labels. To classify, give a folder with a folder for each "
                "class, or a table with a label column (--text-column, --label-column)."
            )
        texts = _UNITS[reading.unit](blocks, reading)
        return zip(texts, repeat(None), repeat(None))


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
