"""Plain text, by line, paragraph or file."""

from collections.abc import Iterator
from itertools import repeat

from textmill.schemas import limits
from textmill.text.readers.decoding import split_lines, take, too_long
from textmill.text.readers.reading import Reading, Row


def read(reading: Reading, blocks: Iterator[str]) -> Iterator[Row]:
    if reading.labels == "required" and reading.source.label is None and reading.source.named:
        raise reading.error(
            "plain text has no labels. To classify, give a folder with a folder for each class, "
            "or a table with a label column (--text-column, --label-column)."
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
