"""Finds bad input before a run touches the workspace or pays for importing TFX."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from textmill.corpus.checks import check_corpus
from textmill.corpus.entry_cache import pack, parts_of, read_part
from textmill.corpus.source import Source
from textmill.corpus.splitting import Entry, Splitter, count_labels
from textmill.corpus.word_lists import listed_words, never_offered
from textmill.schemas.settings import Settings
from textmill.text.encoder_files import find_encoder
from textmill.text.morphemes import analyser

# A larger corpus is left to ExampleGen, which makes the same checks across Beam's workers.
_MOST_RECORDS, _MOST_CHARACTERS = 500_000, 100_000_000


def check_input(sources: Sequence[Source], settings: Settings, cache: Path) -> dict[str, bytes]:
    """Gives what it has read, for the cache."""
    if settings.text.morphemes:
        analyser()
    if settings.model.encoder:
        find_encoder(settings.model.encoder)
    listed_words(settings)
    never_offered(settings)
    skipped: Counter[str] = Counter()
    entries, characters, packed = list[Entry](), 0, dict[str, bytes]()
    for source in sources:
        parts, read = parts_of(source, settings), {}
        for part in parts:
            start, own = len(entries), Counter[str]()
            for entry in read_part(part, settings, own, cache):
                entries.append(entry)
                characters += len(entry.text)
                if len(entries) > _MOST_RECORDS or characters > _MOST_CHARACTERS:
                    return packed
            skipped.update(own)
            read[part.key] = pack(entries[start:], own)
        if parts_of(source, settings) == parts:  # or it changed meanwhile
            packed |= read
    division = Splitter.of(sources, settings).knowing(count_labels(entries)).divide(entries)
    division.skipped += skipped
    check_corpus(division.summary(), settings)
    return packed
