"""Decides each record's split from its text alone, so it keeps its side as the corpus grows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from textmill.corpus.passages import passages
from textmill.corpus.records import read_records
from textmill.corpus.source import Source
from textmill.schemas.corpus import Corpus
from textmill.schemas.records import Split
from textmill.schemas.settings import Settings

ALWAYS_TRAINS = 5  # copies: a record this common must be learned, or it could not be suggested
_POSITIONS = 1_000_000


class Entry(NamedTuple):
    """A record on its way to a split."""

    key: int
    text: str
    label: str
    source: str
    given: Split


def digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def record_key(text: str) -> int:
    """The same for texts that differ only in case and spacing."""
    return digest(" ".join(text.casefold().split()))


def read_entries(source: Source, settings: Settings, skipped: Counter[str]) -> Iterator[Entry]:
    labelled = settings.task_spec.labelled
    for record in read_records(source, settings):
        if record.skipped:
            skipped[record.skipped] += 1
        elif labelled:
            key = record_key(record.text)
            yield Entry(key, record.text, record.label or "", source.name, source.split)
        else:
            for passage in passages(record.text):
                yield Entry(record_key(passage), passage, "", source.name, source.split)


@dataclass
class Division:
    """Entries by split, and the count of those left out."""

    splits: dict[Split, list[Entry]]
    skipped: Counter[str] = field(default_factory=Counter)

    def summary(self) -> Corpus:
        return Corpus(
            records={split: len(entries) for split, entries in self.splits.items()},
            skipped=self.skipped,
            labels={
                split: Counter(entry.label for entry in entries if entry.label)
                for split, entries in self.splits.items()
            },
        )


@dataclass(frozen=True)
class Splitter:
    validation_share: float
    test_share: float
    test_given: bool
    drop_duplicates: bool

    @classmethod
    def of(cls, sources: Sequence[Source], settings: Settings) -> "Splitter":
        """Only a split that no source gives is hashed out of the training input."""
        given = {source.split for source in sources}
        return cls(
            validation_share=0 if "validation" in given else settings.data.validation_share,
            test_share=0 if "test" in given else settings.data.test_share,
            test_given="test" in given,
            drop_duplicates=settings.data.drop_duplicates,
        )

    def divide(self, entries: Iterable[Entry]) -> Division:
        """Every copy of a record must be among `entries`."""
        division = Division({"train": [], "validation": [], "test": []})
        for _, group in groupby(sorted(entries), attrgetter("key")):
            copies = list(group)
            split, kept, reason = self._place(copies)
            division.splits[split] += kept
            if len(kept) < len(copies):
                division.skipped[reason] += len(copies) - len(kept)
        return division

    def _place(self, copies: list[Entry]) -> tuple[Split, list[Entry], str]:
        """The record's split, the copies that go there, and why the others don't."""
        held_out: Split
        for held_out in ("test", "validation"):
            if given := [copy for copy in copies if copy.given == held_out]:
                return held_out, given, f"also in the {held_out} input"
        if len(copies) < ALWAYS_TRAINS:
            position = copies[0].key % _POSITIONS / _POSITIONS
            # The two grow from opposite ends, so changing one share leaves the other split alone.
            if position < self.test_share:
                return "test", copies[:1], "copy of a held-out record"
            if position >= 1 - self.validation_share:
                return "validation", copies[:1], "copy of a held-out record"
        return "train", copies[:1] if self.drop_duplicates else copies, "duplicate"
