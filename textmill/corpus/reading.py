"""What a reader is given, and what it yields."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal

from textmill.corpus.source import Source
from textmill.schemas.errors import InputError
from textmill.schemas.inspection import Layout
from textmill.schemas.records import Unit
from textmill.schemas.settings import Settings

Row = tuple[str, str | None, str | None]
"""Text, label and reason to skip, before cleaning. A bare tuple, for speed."""

ABOVE_HEADER = "above the header"
REPEATED_HEADER = "repeated header"
OTHER_SHEET = "hidden sheet or sheet with no text column"
BINARY_FILE = "binary file"
EMPTY_FILE = "empty file"
HIDDEN_FILE = "hidden or backup file"
WORKSPACE_FILE = "in a workspace"
EXPORT_FILE = "attachment or index of an export"
NESTED_ARCHIVE = "archive in an archive"
SCANNED_PAGE = "scanned PDF page, with no text layer"
HEADER = "header"
TOTALS = "row of totals"
NOT_ROWS = frozenset(
    {ABOVE_HEADER, REPEATED_HEADER, OTHER_SHEET, HEADER, TOTALS, SCANNED_PAGE}
    | {BINARY_FILE, EMPTY_FILE, HIDDEN_FILE, WORKSPACE_FILE, EXPORT_FILE, NESTED_ARCHIVE}
)
"""Reasons that count something other than a row of data."""


class NotTextError(InputError):
    """The file is an image, a program or the like."""


@dataclass
class Origin:
    """Where a record stands, as far as its format tells."""

    file: str | None = None
    line: int | None = None
    cells: dict[str, str] = field(default_factory=dict)
    """The other columns of its row."""


@dataclass
class Reading:
    """One pass over one source."""

    source: Source
    settings: Settings
    labels: Literal["required", "if obvious", "ignored"] = "ignored"
    layout: Layout = field(default_factory=Layout)
    """Filled in as the file is read."""
    authors: Counter[str] = field(default_factory=Counter)
    """Messages by author, likewise."""
    rendered: bool = False
    """Whether the rows are free of markup already."""
    origin: Origin | None = None
    """If given, a reader keeps it at the row that it yields."""

    @property
    def unit(self) -> Unit:
        in_class_folder = self.settings.task_spec.labelled and self.source.label is not None
        return self.settings.data.unit or ("file" if in_class_folder else "line")

    def whole(self) -> "Reading":
        """Of the file that this is a part of."""
        return replace(self, source=replace(self.source, span=None))

    def error(self, problem: str, line: int | None = None) -> InputError:
        """`line` counts from the start of this part of the file."""
        if line is None:
            return InputError(f"{self.source.name}: {problem}")
        return InputError(f"{self.source.name}, line {line + self._lines_before()}: {problem}")

    def _lines_before(self) -> int:
        lines, left = 0, self.source.span[0] if self.source.span else 0
        if left:
            with self.source.open() as file:
                while chunk := file.read(min(left, 1 << 20)):
                    lines += chunk.count(b"\n")
                    left -= len(chunk)
        return lines
