"""What `textmill inspect` reports."""

from pydantic import BaseModel

from textmill.schemas.records import Split


class Layout(BaseModel):
    """What a reader found out about a file."""

    format: str | None = None
    encoding: str | None = None
    columns: list[str] = []
    text_column: str | None = None
    """The first of `text_columns`."""
    text_columns: list[str] = []
    label_column: str | None = None
    """The first of `label_columns`."""
    label_columns: list[str] = []


class FileInspection(Layout):
    name: str
    split: Split
    size: int
    records: int
    skipped: dict[str, int]


class Lengths(BaseModel):
    """The spread of the records' lengths."""

    total: int = 0
    min: int = 0
    median: int = 0
    p95: int = 0
    max: int = 0


class Inspection(BaseModel):
    files: int
    records: int
    """The records that a run would use, before duplicates are dropped and long ones are cut."""
    skipped: dict[str, int]
    sample: list[str]
    labels: dict[str, int]
    authors: dict[str, int]
    """Messages by author, the most first, with those that `data.authors` leaves out."""
    splits: dict[Split, int]
    """Records by the split they were given as. Hashing out the other splits comes later."""
    encodings: dict[str, int]
    """Files by encoding."""
    characters: Lengths
    words: Lengths
    """Counted by splitting on white space."""
    sources: list[FileInspection]
