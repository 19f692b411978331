"""One format a module, from bytes to rows. A new one is listed here.

A reader imports its library when it reads, so a format that isn't met costs nothing.
"""

from pathlib import PurePosixPath

from textmill.corpus.readers.delimited import CsvReader, TsvReader
from textmill.corpus.readers.docx import DocxReader
from textmill.corpus.readers.epub import EpubReader
from textmill.corpus.readers.excel import ExcelReader
from textmill.corpus.readers.fasttext import FastTextReader
from textmill.corpus.readers.html import HtmlReader
from textmill.corpus.readers.json_rows import JsonReader
from textmill.corpus.readers.mail import MailReader
from textmill.corpus.readers.markdown import MarkdownReader
from textmill.corpus.readers.parquet import ParquetReader
from textmill.corpus.readers.pdf import PdfReader
from textmill.corpus.readers.plain import PlainReader
from textmill.corpus.readers.reader import Reader
from textmill.corpus.readers.rtf import RtfReader
from textmill.corpus.readers.slack import SlackReader
from textmill.corpus.readers.subtitles import SubtitleReader
from textmill.corpus.readers.telegram import TelegramHtmlReader, TelegramReader
from textmill.corpus.readers.tfds import TfdsReader
from textmill.corpus.readers.unpacking import COMPRESSIONS
from textmill.corpus.readers.whatsapp import WhatsAppReader
from textmill.corpus.source import Source

# A file that is named as plain text goes to the first reader that recognises it.
_TEXT_FORMATS = [
    JsonReader(TelegramReader(), SlackReader()),
    HtmlReader(TelegramHtmlReader()),
    MarkdownReader(),
    RtfReader(),
    SubtitleReader(),
    WhatsAppReader(),
    FastTextReader(),
    TsvReader(),
    CsvReader(),
]
_BINARY_FORMATS = [
    MailReader(),
    DocxReader(),
    EpubReader(),
    PdfReader(),
    ExcelReader(),
    ParquetReader(),
    TfdsReader(),
]
_PLAIN = PlainReader(_TEXT_FORMATS, _BINARY_FORMATS)
_READERS = {reader.name: reader for reader in (_PLAIN, *_TEXT_FORMATS, *_BINARY_FORMATS)}
_BY_EXTENSION = {one: name for name, reader in _READERS.items() for one in reader.extensions}
_COMPRESSED = {compression.suffix for compression in COMPRESSIONS}


def format_of(path: str) -> str | None:
    """The format that a file's name promises."""
    name = PurePosixPath(path.rpartition("/")[2].lower())
    if name.suffix in _COMPRESSED:
        name = PurePosixPath(name.stem)
    return _BY_EXTENSION.get(name.suffix)


def reader_of(source: Source) -> Reader:
    return _READERS[source.format] if source.format else _PLAIN
