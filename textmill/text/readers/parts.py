"""Cut a large source into parts that workers read independently."""

from dataclasses import replace
from itertools import pairwise
from typing import BinaryIO

from textmill.schemas.settings import Settings
from textmill.text.readers import json_rows, parquet, text_files
from textmill.text.readers.decoding import CHUNK_BYTES, is_gzip
from textmill.text.readers.reading import NotTextError, Reading
from textmill.text.readers.source import Source

PART_BYTES = 16 << 20


def split_source(source: Source, settings: Settings) -> list[Source]:
    """Parts whose records, in order, are those of the source."""
    reading = Reading(source, settings)
    if source.skipped or source.span or not source.size:
        return [source]
    if source.format == "parquet":
        return parquet.split(reading, PART_BYTES)
    if source.size < 2 * PART_BYTES or source.format in ("csv", "excel", "tfds"):
        return [source]
    with source.open() as file:
        if is_gzip(file) or not _is_utf8_with_a_record_a_line(reading):
            return [source]
        starts = [0]
        while (start := _next_line(file, starts[-1] + PART_BYTES)) < source.size:
            starts.append(start)
    # The format is now known to be text, which spares each part the test for a binary file.
    known = "text" if source.format == "unknown" else source.format
    return [
        replace(source, span=(start, stop), size=stop - start, encoding="utf-8", format=known)
        for start, stop in pairwise([*starts, source.size])
    ]


def _is_utf8_with_a_record_a_line(reading: Reading) -> bool:
    try:
        head, _ = text_files.open_text(reading)
    except NotTextError:
        return False
    if reading.layout.encoding not in ("utf-8", "utf-8-sig"):
        return False
    shape = text_files.find_shape(head, reading)
    if shape.format == "json":
        lines = [line for line, _ in json_rows.head_values(head, reading)]
        return head.startswith("{") and len(lines) > 1 and lines == list(range(1, len(lines) + 1))
    if shape.table:
        return shape.table.delimiter == "\t"
    return shape.format == "text" and reading.unit == "line"


def _next_line(file: BinaryIO, position: int) -> int:
    """Where the first line after a position starts, or a place at or past the end."""
    file.seek(position)
    while chunk := file.readline(CHUNK_BYTES):
        position += len(chunk)
        if chunk.endswith(b"\n"):
            break
    return position
