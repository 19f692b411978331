"""Word documents: the body and its tables, with tracked changes accepted."""

from collections.abc import Iterator
from typing import Any

from textmill.corpus.readers.documents import check_document_size, document_rows
from textmill.corpus.readers.reader import Reader
from textmill.corpus.readers.unpacking import ZIP_DAMAGE, open_seekable, open_zip
from textmill.corpus.reading import Reading, Row

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# Word stores a text box twice, and moved text at both its places.
_COPIES = (
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
    f"{_WORD}moveFrom",
    f"{_WORD}del",
)
# Hidden text, and the table of contents, whose styles are named in Word's own language.
_UNSEEN = (
    ".//w:r[w:rPr/w:vanish[not(@w:val='0' or @w:val='false')]]"
    " | .//w:sdt[w:sdtPr/w:docPartObj/w:docPartGallery/@w:val='Table of Contents']"
)


class DocxReader(Reader):
    name = "docx"
    renders = True
    extensions = (".docx",)

    def read(self, reading: Reading) -> Iterator[Row]:
        import docx
        from lxml import etree

        with open_seekable(reading) as file:
            try:
                parts = open_zip(file, reading).filelist
                size = sum(part.file_size for part in parts if part.filename.endswith(".xml"))
                check_document_size(size, reading)
                body = docx.Document(file).element.body
                etree.strip_elements(body, *_COPIES, f"{_WORD}rt")  # rt: a reading above a word
                for element in body.xpath(_UNSEEN):
                    element.getparent().remove(element)
                for line_break in body.iter(f"{_WORD}br"):
                    line_break.attrib.clear()  # python-docx reads only a plain break as one
                paragraphs = [_text(paragraph) for paragraph in body.iter(f"{_WORD}p")]
            except (*ZIP_DAMAGE, etree.LxmlError, KeyError, AttributeError, TypeError) as error:
                raise reading.error(
                    f"is not a Word document, or is damaged, cut off or locked ({error}). Save it "
                    "again as .docx, with no password."
                ) from None
        return document_rows(paragraphs, reading)


def _text(paragraph: Any) -> str:
    """python-docx's own `text` leaves out insertions and form fields."""
    if (paragraph.style or "").upper().startswith("TOC"):
        return ""
    runs = paragraph.iter(f"{_WORD}r")
    return "".join(run.text for run in runs if next(run.iterancestors(paragraph.tag)) is paragraph)
