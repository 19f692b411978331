"""Find the user's input and read it as records.

To add a format, write a module with `read(reading) -> Iterator[Row]`, list it in
`records.READERS`, and give its extensions in `source.FORMATS`.
"""

from textmill.text.readers.discovery import find_sources
from textmill.text.readers.fingerprint import fingerprint
from textmill.text.readers.inspection import inspect
from textmill.text.readers.listing import WORKSPACE_MARKER
from textmill.text.readers.parts import split_source
from textmill.text.readers.reading import NOT_ROWS
from textmill.text.readers.records import read_records
from textmill.text.readers.source import Source

__all__ = [
    "NOT_ROWS",
    "WORKSPACE_MARKER",
    "Source",
    "find_sources",
    "fingerprint",
    "inspect",
    "read_records",
    "split_source",
]
