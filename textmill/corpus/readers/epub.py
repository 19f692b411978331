"""EPUB: the chapters, in reading order."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from textmill.corpus.markup import html_paragraphs
from textmill.corpus.readers.decoding import detect_encoding
from textmill.corpus.readers.documents import check_document_size, document_rows
from textmill.corpus.readers.reader import Reader
from textmill.corpus.readers.unpacking import ZIP_DAMAGE, open_seekable, open_zip
from textmill.corpus.reading import Reading, Row

_ENCRYPTION = "META-INF/encryption.xml"
_DECLARED = re.compile(rb"""(?:encoding|charset)=["']?([\w-]+)""")


class EpubReader(Reader):
    name = "epub"
    renders = True
    extensions = (".epub",)

    def read(self, reading: Reading) -> Iterator[Row]:
        from lxml import etree

        paragraphs = []
        with open_seekable(reading) as file:
            try:
                book = open_zip(file, reading)
                chapters = _chapters(book, reading)
                check_document_size(sum(book.getinfo(one).file_size for one in chapters), reading)
                for chapter in chapters:
                    paragraphs += html_paragraphs(_decode(book.read(chapter), reading))
            except (*ZIP_DAMAGE, etree.LxmlError, LookupError) as error:
                raise reading.error(
                    f"is not an EPUB book, or is damaged or cut off ({error}). Copy or download it "
                    "again."
                ) from None
        return document_rows(paragraphs, reading)


def _chapters(book: zipfile.ZipFile, reading: Reading) -> list[str]:
    container = _parse(book, "META-INF/container.xml", reading)
    path = container.findall(".//{*}rootfile")[0].attrib["full-path"]
    package = _parse(book, path, reading)
    items = {item.get("id"): item.attrib for item in package.iterfind("{*}manifest/{*}item")}
    spine = [items[entry.get("idref")] for entry in package.iterfind("{*}spine/{*}itemref")]
    chapters = {
        posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(item["href"]))): None
        for item in spine
        if "html" in item["media-type"] and "nav" not in item.get("properties", "").split()
    }
    if _ENCRYPTION in book.namelist():  # which may list only fonts
        locked = _parse(book, _ENCRYPTION, reading).iterfind(".//{*}CipherReference")
        if any(unquote(one.get("URI", "")) in chapters for one in locked):
            raise reading.error("is locked with DRM. Give a copy that has none.")
    return list(chapters)


def _parse(book: zipfile.ZipFile, path: str, reading: Reading) -> Any:
    from lxml import etree

    check_document_size(book.getinfo(path).file_size, reading)
    parser = etree.XMLParser(resolve_entities=False, encoding="utf-8")
    return etree.fromstring(_decode(book.read(path), reading).encode(), parser)


def _decode(content: bytes, reading: Reading) -> str:
    """The format allows only UTF-8 and UTF-16, but old converters kept a page's own encoding."""
    unicode = "utf-16" if content[:1] in b"\xfe\xff" else "utf-8-sig"
    declared = _DECLARED.search(content[:1024])
    named = reading.settings.data.encoding or (declared and declared[1].decode())
    for encoding in filter(None, [unicode, named]):
        with suppress(LookupError, UnicodeError):
            return content.decode(encoding)
    return content.decode(detect_encoding(content) or unicode)
