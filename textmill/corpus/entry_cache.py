"""Each file's entries as they were last read, so that an unchanged file is not parsed again.

A local run writes it while TFX loads, and ExampleGen only reads it.
"""

import marshal
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from textmill.corpus.fingerprint import checksum
from textmill.corpus.parts import split_source
from textmill.corpus.source import Source
from textmill.corpus.splitting import Entry, read_entries
from textmill.schemas.job import TEXTMILL_VERSION, short_hash
from textmill.schemas.settings import Settings


class Part(NamedTuple):
    source: Source
    key: str
    """A hash of all that its entries depend on."""


def parts_of(source: Source, settings: Settings) -> list[Part]:
    content = "" if source.skipped else checksum(source)
    reading = settings.model_dump_json(
        include={"task", "data", "text"}, exclude={"data": {"folds"}}
    )
    return [
        Part(part, short_hash(TEXTMILL_VERSION, reading, content, _description(part)))
        for part in split_source(source, settings)
    ]


def _description(source: Source) -> str:
    return repr(replace(source, path="", opener=None, archive=None))


def read_part(
    part: Part, settings: Settings, skipped: Counter[str], cache: Path
) -> Iterator[Entry]:
    """What is missing from the cache, or damaged there, is read from the file."""
    with (
        suppress(sqlite3.Error, zlib.error),
        closing(sqlite3.connect(f"{cache.absolute().as_uri()}?mode=ro", uri=True)) as database,
    ):
        for (packed,) in database.execute("SELECT packed FROM parts WHERE key = ?", [part.key]):
            rows, reasons = marshal.loads(zlib.decompress(packed))
            skipped.update(reasons)
            return map(Entry._make, rows)
    return read_entries(part.source, settings, skipped)


def pack(entries: Iterable[Entry], skipped: Mapping[str, int]) -> bytes:
    """zlib only adds its checksum."""
    return zlib.compress(marshal.dumps(([*map(tuple, entries)], dict(skipped))), level=0)


def write_cache(cache: Path, packed: Mapping[str, bytes]) -> None:
    """A new file each time, so that no text outlasts its place in the input."""
    cache.unlink(missing_ok=True)
    # On a full disk, the run does without it.
    with suppress(sqlite3.Error), closing(sqlite3.connect(cache)) as database:
        database.execute("PRAGMA journal_mode = OFF")
        database.execute("CREATE TABLE parts (key TEXT PRIMARY KEY, packed BLOB)")
        database.executemany("INSERT INTO parts VALUES (?, ?)", packed.items())
        database.commit()
