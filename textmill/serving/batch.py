"""Answers for files of any size, in input order."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from textmill.schemas.settings import Settings
from textmill.serving.answers import Answers, answer
from textmill.serving.model import Model
from textmill.text.readers import Source, find_sources, read_records, split_source, tfds
from textmill.text.readers.listing import list_files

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


def answer_share(model: Model, share: Sequence[Source], settings: Settings) -> Iterator[Answers]:
    records = (
        (part.name, record)
        for part in share
        for record in read_records(part, settings, labelled=False)
    )
    return answer(model, records)


def answering(
    version: Path,
    sources: Sequence[Source],
    settings: Settings,
    beam_args: Sequence[str],
    keep_text: bool,
) -> AbstractContextManager[Iterable[Answers]]:
    """All the work is done on entry, so bad input is reported before any result is shown."""
    if not beam_args and sum(source.size for source in sources) < SHARE_BYTES:
        return nullcontext(list(answer_share(Model(version), sources, settings)))
    from textmill.serving.beam_job import run_job

    return run_job(version, shares(sources, settings), settings, beam_args, keep_text)
