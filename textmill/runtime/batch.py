"""Answers for files of any size, in input order."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from textmill.corpus.archives import files_in
from textmill.corpus.discovery import find_sources
from textmill.corpus.listing import list_files
from textmill.corpus.parts import split_source
from textmill.corpus.readers import tfds
from textmill.corpus.source import Source
from textmill.runtime.answers import Question, Results, answer_share
from textmill.runtime.model import Model
from textmill.schemas.settings import Settings

SHARE_BYTES = 4_000_000  # of input: some seconds of work, and Beam takes two to start


def sources_in_order(inputs: Sequence[str], settings: Settings, workspace: str) -> list[Source]:
    """In the order given, where training sorts by name."""
    sources = [
        # Or two files from different folders would pass for classes, and each be one record.
        replace(source, label=None) if source.named else source
        for source in find_sources(inputs, settings, workspace)
    ]
    places: dict[str, int] = {}
    for place, given in enumerate(inputs if len(inputs) > 1 else []):
        is_data_set = given.startswith(tfds.PREFIX)
        found = tfds.find(given, "train", also=[]) if is_data_set else list_files(given, workspace)
        for file in found:
            places.setdefault(file.path, place)
    return sorted(sources, key=lambda source: places.get(source.path, 0))


def shares(sources: Iterable[Source], settings: Settings) -> list[list[Source]]:
    """Runs of small files, or single parts of a large one. A worker takes one at a time."""
    found: list[list[Source]] = []
    size = SHARE_BYTES
    for part in (part for source in sources for part in split_source(source, settings)):
        if size >= SHARE_BYTES:
            found.append([])
            size = 0
        found[-1].append(part)
        size += part.size + 1_000  # opening a file costs something too
    return found


def answering(
    version: Path,
    question: Question,
    sources: Sequence[Source],
    settings: Settings,
    beam_args: Sequence[str],
    keep_text: bool,
) -> AbstractContextManager[Results]:
    """All the work is done on entry, so bad input is reported before any result is shown."""
    if not beam_args and sum(source.size for source in sources) < SHARE_BYTES:
        files = files_in(sources, settings)
        return nullcontext(Results.of(answer_share(Model(version), question, files, settings)))  # type: ignore[arg-type]
    from textmill.runtime.beam_job import run_job

    return run_job(version, question, shares(sources, settings), settings, beam_args, keep_text)
