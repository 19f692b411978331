"""Finds bad input before a run touches the workspace or pays for importing TFX."""

from collections import Counter
from collections.abc import Sequence

from textmill.corpus.checks import check_corpus
from textmill.corpus.source import Source
from textmill.corpus.splitting import Splitter, count_labels, read_entries
from textmill.corpus.word_lists import listed_words, never_offered
from textmill.schemas.settings import Settings
from textmill.text.encoder_files import find_encoder
from textmill.text.morphemes import analyser

# A larger corpus is left to ExampleGen, which makes the same checks across Beam's workers.
_MOST_RECORDS, _MOST_CHARACTERS = 500_000, 100_000_000


def check_input(sources: Sequence[Source], settings: Settings) -> None:
    if settings.text.morphemes:
        analyser()
    if settings.model.encoder:
        find_encoder(settings.model.encoder)
    listed_words(settings)
    never_offered(settings)
    skipped: Counter[str] = Counter()
    entries, characters = [], 0
    for source in sources:
        for entry in read_entries(source, settings, skipped):
            entries.append(entry)
            characters += len(entry.text)
            if len(entries) > _MOST_RECORDS or characters > _MOST_CHARACTERS:
                return
    division = Splitter.of(sources, settings).knowing(count_labels(entries)).divide(entries)
    division.skipped += skipped
    check_corpus(division.summary(), settings)
