"""A digest that changes when the data does, and only then."""

import hashlib
import json
from collections.abc import Sequence

from textmill.corpus.source import Source


def fingerprint(sources: Sequence[Source]) -> str:
    """Covers content, names, labels and splits, but not times or where the corpus lies."""
    entries = sorted(
        json.dumps([source.split, source.full_name, source.label, source.size, checksum(source)])
        for source in sources
        if not source.skipped
    )
    return hashlib.sha256("\n".join(entries).encode()).hexdigest()


def checksum(source: Source) -> str:
    if source.checksum:
        return source.checksum
    with source.open() as file:
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
