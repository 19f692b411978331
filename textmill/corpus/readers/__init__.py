"""One format a module, from bytes to rows. A new one is listed here."""

from pathlib import PurePosixPath

from textmill.corpus.readers.delimited import CsvReader, TsvReader
from textmill.corpus.readers.excel import ExcelReader
from textmill.corpus.readers.json_rows import JsonReader
from textmill.corpus.readers.parquet import ParquetReader
from textmill.corpus.readers.plain import PlainReader
from textmill.corpus.readers.reader import Reader
from textmill.corpus.readers.tfds import TfdsReader
from textmill.corpus.source import Source

# A file that is named as plain text goes to the first of these that recognises it.
_TEXT_FORMATS = [
    JsonReader(),
    TsvReader(),
    CsvReader(),
]
_BINARY_FORMATS = [
    ExcelReader(),
    ParquetReader(),
    TfdsReader(),
]
_PLAIN = PlainReader(_TEXT_FORMATS)
_READERS = {reader.name: reader for reader in (_PLAIN, *_TEXT_FORMATS, *_BINARY_FORMATS)}


def format_of(path: str) -> str | None:
    """The format that a file's name promises."""
    extension = PurePosixPath(path.lower().removesuffix(".gz")).suffix
    return next((name for name, one in _READERS.items() if extension in one.extensions), None)


def reader_of(source: Source) -> Reader:
    return _READERS[source.format] if source.format else _PLAIN
