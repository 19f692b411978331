"""fastText's training files: a record a line, with its label as a `__label__` word."""

import re
from collections.abc import Iterator

from textmill.corpus.readers.cells import UnreadableCellError, as_label, unreadable
from textmill.corpus.readers.decoding import split_lines
from textmill.corpus.readers.text_files import TextReader
from textmill.corpus.reading import Reading, Row

_LABEL = re.compile(r"__label__(?<!\S__label__)([^\s,]+),?(?: ,)?\s*")


class FastTextReader(TextReader):
    name = "fasttext"

    def recognises(self, head: str, reading: Reading) -> bool:
        lines = head.lstrip().split("\n", 50)[:50] if "__label__" in head[:10_000] else []
        labelled = sum(bool(_LABEL.search(line)) for line in lines)
        return bool(labelled and _LABEL.search(lines[0])) and 2 * labelled > sum(map(bool, lines))

    def has_a_record_a_line(self, head: str, reading: Reading) -> bool:
        return True

    def read_text(self, reading: Reading, blocks: Iterator[str], head: str) -> Iterator[Row]:
        for number, line in enumerate(split_lines(blocks, reading), 1):
            pieces = _LABEL.split(line)
            named = pieces[1::2] or None
            if reading.origin:
                reading.origin.line = number
            try:
                label = None if reading.labels == "ignored" else as_label(named, reading)
            except UnreadableCellError as error:
                raise reading.error(unreadable(error), number) from None
            yield "".join(pieces[::2]), label, None
