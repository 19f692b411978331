"""HTML pages."""

import re
from collections.abc import Iterator

from textmill.corpus.markup import html_paragraphs
from textmill.corpus.readers.documents import document_rows, whole_document
from textmill.corpus.readers.text_files import TextReader
from textmill.corpus.reading import Reading, Row

_PAGE = re.compile(r"(?i)\s*(<(\?xml|!--)[^>]*>\s*)*<(!doctype html|html|head|body)[\s>]")


class HtmlReader(TextReader):
    name = "html"
    renders = True
    extensions = (".html", ".htm", ".xhtml")

    def recognises(self, head: str, reading: Reading) -> bool:
        return bool(_PAGE.match(head))

    def read_text(self, reading: Reading, blocks: Iterator[str], head: str) -> Iterator[Row]:
        return document_rows(html_paragraphs(whole_document(blocks, reading)), reading)
