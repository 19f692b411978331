"""Decides each record's split from its text alone, so it keeps its side as the corpus grows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from textmill.corpus.keys import key_and_id, record_id
from textmill.corpus.labels import (
    as_set,
    count_each,
    labels_in,
    merge_spellings,
    spelled_as,
    written,
)
from textmill.corpus.overlaps import overlapping
from textmill.corpus.passages import PASSAGE_CHARACTERS, passages
from textmill.corpus.records import read_records
from textmill.corpus.source import Source
from textmill.schemas.corpus import SHOWN_CONFLICTS, Conflict, Corpus
from textmill.schemas.records import SPLITS, Split
from textmill.schemas.settings import DataSettings, Settings
from textmill.text.redaction import quote

ALWAYS_TRAINS = 5  # copies: a record this common must be learned, or it could not be suggested
FORM = 50  # near-copies: so many are a form that gets filled in, and no one record
CROSS_VALIDATED = 5_000  # records at most; above it, 5% are enough to judge by
_BOOK = 100_000  # characters: a longer record is no message, and each passage counts as a record
_FOLDS = 5
_FEWEST_OF_A_CLASS = 2
_POSITIONS = 1_000_000


class Entry(NamedTuple):
    """A record on its way to a split."""

    key: int  # shared with its near-copies
    id: int  # shared with its exact copies
    text: str
    label: str
    source: str
    given: Split
    cut_from: int = 0  # for a passage, the hash of its whole record


def read_entries(source: Source, settings: Settings, skipped: Counter[str]) -> Iterator[Entry]:
    labelled = settings.task_spec.labelled
    for record in read_records(source, settings):
        if record.skipped:
            skipped[record.skipped] += 1
            continue
        is_cut = not labelled and PASSAGE_CHARACTERS < len(record.text) <= _BOOK
        cut_from = record_id(record.text) if is_cut else 0
        for text in [record.text] if labelled else passages(record.text):
            label = (record.label or "") if labelled else ""
            yield Entry(
                *key_and_id(text, settings), text, label, source.name, source.split, cut_from
            )


def count_labels(entries: Iterable[Entry]) -> Counter[str]:
    """Of the training input."""
    return Counter(entry.label for entry in entries if entry.label and entry.given == "train")


@dataclass
class Division:
    """Entries by split, and those left out."""

    folds: int
    splits: dict[Split, list[Entry]] = field(default_factory=lambda: {s: [] for s in SPLITS})
    left_out: list[Entry] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    strays: list[tuple[Split, str]] = field(default_factory=list)  # labels of no class
    conflicts: list[list[Entry]] = field(default_factory=list)

    def leave_out(self, entries: Sequence[Entry], reason: str) -> None:
        if entries:
            self.left_out += entries
            self.skipped[reason] += len(entries)

    def folded(self) -> list[Entry]:
        """The training records that cross-validation scores: one for each key."""
        return list({e.key: e for e in self.splits["train"]}.values()) if self.folds else []

    def summary(self) -> Corpus:
        return Corpus(
            records={split: len(entries) for split, entries in self.splits.items()},
            skipped=self.skipped,
            labels={
                split: count_each(Counter(entry.label for entry in entries))
                for split, entries in self.splits.items()
            },
            stray_labels={
                s: Counter(label for at, label in self.strays if at == s) for s in SPLITS
            },
            folds=self.folds,
            folded=len(self.folded()),
            conflicts=len(self.conflicts),
            conflict_examples=[
                Conflict(
                    text=quote(copies[0].text), labels=sorted({written(c.label) for c in copies})
                )
                for copies in self.conflicts[:SHOWN_CONFLICTS]
            ],
        )


def _once_in_each_series(entries: list[Entry], division: Division) -> list[Entry]:
    """Five exports of one ticket are no stock phrase. The fullest file's copies stay."""
    series = overlapping((entry.source, entry.id) for entry in entries if entry.given == "train")
    if not series:
        return entries
    kept = []
    for _, group in groupby(entries, attrgetter("id", "text", "label")):
        copies = list(group)
        files = Counter(e.source for e in copies if e.source in series and e.given == "train")
        fullest = {series[file]: file for file, _ in reversed(files.most_common())}
        for entry in copies:
            if entry.source in files and entry.source != fullest[series[entry.source]]:
                division.leave_out([entry], "also in an overlapping file")
            else:
                kept.append(entry)
    return kept


@dataclass(frozen=True)
class Splitter:
    validation_share: float
    test_share: float
    test_given: bool
    drop_duplicates: bool
    folds: int | None = 0  # None leaves it to the corpus's size
    classes: frozenset[str] | None = None
    spellings: frozenset[str] = frozenset()  # the commonest of each label

    @classmethod
    def of(cls, sources: Sequence[Source], settings: Settings) -> "Splitter":
        """Only a split that no source gives is hashed out of the training input."""
        given, data, usual = {source.split for source in sources}, settings.data, DataSettings()
        splitter = cls(
            validation_share=0 if "validation" in given else data.validation_share,
            test_share=0 if "test" in given else data.test_share,
            test_given="test" in given,
            drop_duplicates=data.drop_duplicates,
        )
        shares = splitter.validation_share, data.test_share
        may_fold = shares == (usual.validation_share, usual.test_share)
        if data.folds or (may_fold and settings.task_spec.cross_validates):
            return replace(splitter, folds=data.folds)
        return splitter

    def knowing(self, labels: Mapping[str, int]) -> "Splitter":
        """Given `count_labels` of the whole input."""
        records, labels = sum(labels.values()), merge_spellings(count_each(labels))
        classes = frozenset(label for label, n in labels.items() if n >= _FEWEST_OF_A_CLASS)
        folds = self.folds
        if folds is None:
            folds = _FOLDS if records <= CROSS_VALIDATED else 0
        chosen = replace(self, folds=folds, classes=classes, spellings=frozenset(labels))
        return replace(chosen, validation_share=0, test_share=0) if folds else chosen

    def divide(self, entries: Iterable[Entry]) -> Division:
        """Every near-copy of a record must be among `entries`."""
        division = Division(self.folds or 0)
        usable = _once_in_each_series(sorted(self._in_classes(entries, division)), division)
        for _, group in groupby(usable, attrgetter("key")):
            family = list(group)
            by_text = [list(copies) for _, copies in groupby(family, attrgetter("id"))]
            division.conflicts += [c for c in by_text if any(e.label != c[0].label for e in c)]
            if len(by_text) >= FORM and not family[0].label:
                # What fills the form is all that a model of such text has to predict.
                for copies in by_text:
                    self._place([[copy._replace(key=copy.id) for copy in copies]], division)
            else:
                self._place(by_text, division)
        return division

    def _in_classes(self, entries: Iterable[Entry], division: Division) -> Iterator[Entry]:
        """With each label in its class's spelling, and without those of no class."""
        respelled = spelled_as(self.spellings)
        for entry in entries:
            if not entry.label or self.classes is None:
                yield entry
                continue
            own = labels_in(label := respelled(entry.label))
            known = [one for one in own if one in self.classes]
            division.strays += [(entry.given, one) for one in own if one not in known]
            if own and not known:
                division.leave_out([entry], "label of no class")
            else:
                yield entry._replace(label=label if known == own else as_set(known))

    def _place(self, by_text: list[list[Entry]], division: Division) -> None:
        """Put one key's records on one side."""
        family = [entry for copies in by_text for entry in copies]
        for held_out in reversed(SPLITS[1:]):
            if given := [entry for entry in family if entry.given == held_out]:
                division.splits[held_out] += given
                others = [entry for entry in family if entry.given != held_out]
                return division.leave_out(others, f"also in the {held_out} input")
        common = len(by_text) >= FORM or max(map(len, by_text)) >= ALWAYS_TRAINS
        if not common and (side := self._hashed(family[0].key)):
            division.splits[side].append(family[0])
            return division.leave_out(family[1:], "copy of a held-out record")
        for copies in by_text:
            kept = 1 if self.drop_duplicates else len(copies)
            division.splits["train"] += copies[:kept]
            division.leave_out(copies[kept:], "duplicate")
        return None

    def _hashed(self, key: int) -> Split | None:
        """The two grow from opposite ends, so changing one share leaves the other split alone."""
        position = key % _POSITIONS / _POSITIONS
        if position < self.test_share:
            return "test"
        return "validation" if position >= 1 - self.validation_share else None
