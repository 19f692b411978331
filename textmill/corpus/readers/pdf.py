"""PDF with a text layer. A PDF has only lines, so its paragraphs are put together again."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any, BinaryIO

from textmill.corpus.readers.documents import check_document_size, document_rows
from textmill.corpus.readers.reader import Reader
from textmill.corpus.readers.unpacking import open_seekable
from textmill.corpus.readers.wrapping import ends_a_sentence, is_list_item, join_lines, reach
from textmill.corpus.reading import SCANNED_PAGE, Reading, Row

_HYPHENATION = re.compile("[\x02\ufffe]")  # PDFium's mark for a word that was broken over lines
_PAGE_NUMBER = re.compile(r"\W*0\W*")
_FULL = 0.7  # of a page's long lines; letters differ in width
_BRIMFUL = 0.97  # likewise, where a sentence ends and so a paragraph may


class PdfReader(Reader):
    name = "pdf"
    renders = True
    extensions = (".pdf",)
    signature = re.compile(rb"%PDF-\d")

    def read(self, reading: Reading) -> Iterator[Row]:
        import pypdfium2

        with open_seekable(reading) as file:
            try:
                if not _is_whole(file):
                    raise pypdfium2.PdfiumError("it has no end mark")
                with closing(pypdfium2.PdfDocument(file)) as document:
                    pages, has_image = _read_pages(document, reading)
            except pypdfium2.PdfiumError as error:
                raise reading.error(
                    f"is not a PDF, or is damaged, cut off or locked ({str(error).rstrip('.')}). "
                    "Save it again, with no password."
                ) from None
        pages = _without_running_heads(pages)
        if not any(pages) and any(has_image) and reading.source.named:
            raise reading.error(
                "is a scanned PDF: its pages are images, with no text layer. Run it through OCR "
                "first, with ocrmypdf for example."
            )
        for lines, image in zip(pages, has_image, strict=True):
            if image and not lines:
                yield "", None, SCANNED_PAGE
        if any(pages) or not any(has_image):
            yield from document_rows(
                (_HYPHENATION.sub("", one) for one in _paragraphs(pages)), reading
            )


def _is_whole(file: BinaryIO) -> bool:
    """PDFium reads what it can of a file that is cut off, and says nothing."""
    file.seek(max(0, file.seek(0, 2) - 65_536))
    return b"%%EOF" in file.read()


def _read_pages(document: Any, reading: Reading) -> tuple[list[list[str]], list[bool]]:
    """Each page's lines, and whether it has an image."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    pages, has_image, size = [], [], 0
    for page in document:
        with closing(page):
            text = page.get_textpage().get_text_range()
            check_document_size(size := size + len(text), reading)
            pages.append([line.strip() for line in text.splitlines() if line.strip()])
            has_image.append(len(pages[-1]) < 3 and any(page.get_objects([FPDF_PAGEOBJ_IMAGE])))
    return pages, has_image


def _without_running_heads(pages: list[list[str]]) -> list[list[str]]:
    """Those are first or last lines that recur, but for their numbers."""

    def shape(line: str) -> str:
        return re.sub(r"\d+", "0", line)

    counts = Counter(one for lines in pages for one in {*map(shape, lines[:2] + lines[-2:])})

    def is_head(line: str) -> bool:
        if _PAGE_NUMBER.fullmatch(shape(line)):
            return True
        return counts[shape(line)] >= min(3, max(2, len(pages))) and not ends_a_sentence(line)

    return [
        [line for n, line in enumerate(lines) if 2 <= n < len(lines) - 2 or not is_head(line)]
        for lines in pages
    ]


def _paragraphs(pages: list[list[str]]) -> Iterator[str]:
    held: list[str] = []
    for lines in filter(None, pages):
        lengths = sorted(len(part) for line in lines for part in _HYPHENATION.split(line))
        width = lengths[len(lengths) * 9 // 10]
        # Verse and lists start most lines with a capital or a mark.
        is_prose = 8 * sum(map(_starts_mid_sentence, lines)) >= len(lines)
        for line in lines:
            is_full = held and len(held[-1]) >= _FULL * width
            goes_on = is_full and (
                line[0].islower() or (is_prose and _was_wrapped(held[-1], line, width))
            )
            if held and (not goes_on or is_list_item(line)):
                yield join_lines(held)
                held = []
            held.append(line)
    if held:
        yield join_lines(held)


def _was_wrapped(line: str, after: str, width: int) -> bool:
    """After a sentence, only if the next word would not have fitted."""
    last = _HYPHENATION.split(line)[-1]  # PDFium joins the lines of a broken word
    return not ends_a_sentence(line) or reach(last, after) > _BRIMFUL * width


def _starts_mid_sentence(line: str) -> bool:
    return line[0].isalpha() and not line[0].isupper()
