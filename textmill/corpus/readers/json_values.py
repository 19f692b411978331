"""Stream the values of JSON Lines, or the items of a JSON array, with their line numbers."""

import json
import re
from collections.abc import Iterator
from typing import Any

from textmill.corpus.readers.decoding import take, too_long
from textmill.corpus.reading import Reading
from textmill.schemas import limits

_SPACE = re.compile(r"[ \t\n\ufeff]*")
_LINE_OF_ITS_OWN = re.compile(r".{2,}\n\s*?(?:^\{|\Z)", re.MULTILINE)
# Integers stay as they were written, however long.
_decode = json.JSONDecoder(parse_int=str).raw_decode


def json_values(blocks: Iterator[str], reading: Reading) -> Iterator[tuple[int, Any]]:
    stream = _Stream(blocks, reading)
    while mark := stream.peek():
        if mark != "[":
            yield stream.line, stream.value()
            continue
        stream.position += 1
        while stream.peek() != "]":
            yield stream.line, stream.value()
            if stream.peek() == ",":
                stream.position += 1
            elif stream.peek() != "]":
                raise stream.invalid("Expecting ',' or ']'")
        stream.position += 1


class _Stream:
    """Feeds the standard decoder, which unlike ijson takes NaN and says where it stopped."""

    def __init__(self, blocks: Iterator[str], reading: Reading) -> None:
        self.blocks = blocks
        self.reading = reading
        self.text = ""
        self.position = 0
        self.line = 1

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while True:
            space = _SPACE.match(self.text, self.position)
            self._advance(space.end() if space else self.position)
            if self.position < len(self.text) or not self._read_more():
                return self.text[self.position : self.position + 1]

    def value(self) -> Any:
        while True:
            try:
                value, end = _decode(self.text, self.position)
            except json.JSONDecodeError as error:
                # No token spans lines, so more text can only mend the last line.
                further = self.text.count("\n", self.position, error.pos)
                if self.text.find("\n", error.pos) < 0 and self._read_more():
                    continue
                # In JSON Lines, the decoder notices an unclosed record only in a later one.
                is_one_line = _LINE_OF_ITS_OWN.match(self.text, self.position)
                self.line += 0 if is_one_line else further
                raise self.invalid(error.msg.removesuffix(" at")) from None
            except RecursionError:
                raise self.invalid("Nested too deeply") from None
            self._advance(end)
            return value

    def invalid(self, cause: str) -> Exception:
        return self.reading.error(
            f"is not valid JSON ({cause}). The file is damaged or cut off; mend or remove this "
            "record.",
            self.line,
        )

    def _advance(self, position: int) -> None:
        self.line += self.text.count("\n", self.position, position)
        self.position = position

    def _read_more(self) -> bool:
        held = len(self.text) - self.position
        if held > limits.RECORD_CHARACTERS:
            raise too_long(self.reading, self.line, "Save it as JSON Lines, a record to a line.")
        # Doubling keeps the time spent on retries linear.
        more = take(self.blocks, max(1, min(held, limits.RECORD_CHARACTERS + 1 - held)))
        if more:
            self.text = "".join([self.text[self.position :], *more])
            self.position = 0
        return bool(more)
