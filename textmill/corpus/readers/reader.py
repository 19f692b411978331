"""What a format must provide."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from textmill.corpus.reading import Reading, Row
from textmill.corpus.source import Source


class Reader(ABC):
    name: ClassVar[str]
    extensions: ClassVar[tuple[str, ...]] = ()
    signature: ClassVar[re.Pattern[bytes] | None] = None
    """How its bytes start, for a file whose name doesn't give its format."""
    renders: ClassVar[bool] = False
    """Whether it gives the text as it is shown, so that a tag in it is one the author spelt out."""

    def claim(self, reading: Reading) -> None:
        reading.layout.format, reading.rendered = self.name, self.renders

    @abstractmethod
    def read(self, reading: Reading) -> Iterator[Row]: ...

    def split(self, reading: Reading, part_bytes: int) -> list[Source]:
        """Parts of about that size, which workers can read independently."""
        return [reading.source]
