"""What the formats that hold paragraphs share."""

from collections.abc import Iterable, Iterator

from textmill.corpus.reading import EMPTY_FILE, Reading, Row
from textmill.schemas import limits


def refuse_without_labels(reading: Reading, what: str) -> None:
    if reading.labels == "required" and reading.source.label is None and reading.source.named:
        raise reading.error(
            f"{what} has no labels. To classify, give a folder with a folder for each "
            "class, or a table with a label column (--text-column, --label-column)."
        )


def document_rows(paragraphs: Iterable[str], reading: Reading) -> Iterator[Row]:
    """A line break in a paragraph is one that its author made, as in verse."""
    refuse_without_labels(reading, "a document")
    texts = [text for paragraph in paragraphs if (text := paragraph.strip())]
    if not texts:
        if reading.source.named:
            raise reading.error("the file has no text. Leave it out, or name its folder.")
        yield "", None, EMPTY_FILE
    elif reading.unit == "file":
        yield "\n\n".join(texts), None, None
    elif reading.unit == "paragraph":
        yield from ((text, None, None) for text in texts)
    else:
        yield from ((line, None, None) for text in texts for line in text.split("\n") if line)


def check_document_size(size: int, reading: Reading) -> None:
    if size > limits.DOCUMENT_CHARACTERS:
        raise reading.error(
            f"is longer than the limit of {limits.DOCUMENT_CHARACTERS:,} characters for a "
            "document, markup included. Divide it, or save it as plain text."
        )


def whole_document(blocks: Iterable[str], reading: Reading) -> str:
    pieces, size = [], 0
    for block in blocks:
        pieces.append(block)
        check_document_size(size := size + len(block), reading)
    return "".join(pieces)
