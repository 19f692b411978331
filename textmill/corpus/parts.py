"""Cut a large source into parts that workers read independently."""

from textmill.corpus.archives import ARCHIVE
from textmill.corpus.readers import reader_of
from textmill.corpus.reading import Reading
from textmill.corpus.source import Source
from textmill.schemas.settings import Settings

PART_BYTES = 16 << 20


def split_source(source: Source, settings: Settings) -> list[Source]:
    """Parts whose records, in order, are those of the source."""
    if source.skipped or source.span or not source.size or source.format == ARCHIVE:
        return [source]
    return reader_of(source).split(Reading(source, settings), PART_BYTES)
