"""The user's lists: words to fall back on, and words and phrases that are never offered."""

import unicodedata
from collections.abc import Sequence

from textmill.corpus.fingerprint import fingerprint
from textmill.corpus.readers.decoding import read_blocks, split_lines
from textmill.corpus.readers.unpacking import read_chunks
from textmill.corpus.reading import Reading
from textmill.corpus.source import Source
from textmill.schemas import limits
from textmill.schemas.errors import InputError
from textmill.schemas.job import short_hash
from textmill.schemas.settings import Settings
from textmill.storage.filesystem import explained, filesystem
from textmill.text.normalization import normalize


def fingerprint_with_lists(sources: Sequence[Source], settings: Settings) -> str:
    """A list goes by its role, since a word that moves from one to the other is a change."""
    paths = settings.completion.model_dump(include={"word_list", "never_list"})
    digests = {role: short_hash(*_lines(path)) for role, path in paths.items() if path}
    lists = [Source("", role, 0, checksum=digest) for role, digest in digests.items()]
    return fingerprint([*sources, *lists])


def listed_words(settings: Settings) -> list[str]:
    """A line of several words gives each of them."""
    path = settings.completion.word_list
    words = list(dict.fromkeys(word for line in _lines(path) for word in line.split()))
    if len(words) > limits.LISTED_WORDS:
        raise InputError(f"{path}: a word list may have {limits.LISTED_WORDS:,} words at most.")
    return words


def never_offered(settings: Settings) -> list[str]:
    given = [*map(_cleaned, settings.completion.never), *_lines(settings.completion.never_list)]
    phrases = list(dict.fromkeys(filter(None, given)))
    if (size := sum(map(len, phrases))) > limits.NEVER_CHARACTERS:
        raise InputError(
            f"{settings.completion.never_list or 'completion.never'}: what is never offered may "
            f"have {limits.NEVER_CHARACTERS:,} characters, and this has {size:,}."
        )
    return phrases


def _cleaned(line: str) -> str:
    return " ".join(normalize(unicodedata.normalize("NFC", line)).split())


def _source(path: str) -> Source:
    with explained(path):
        return Source(path, path, filesystem(path).size(path))


def _lines(path: str | None) -> list[str]:
    if not path:
        return []
    reading = Reading(_source(path), Settings())
    lines = split_lines(read_blocks(read_chunks(reading), reading), reading)
    return [_cleaned(line) for line in lines]
