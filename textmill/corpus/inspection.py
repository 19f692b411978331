"""What a run would read, from the readers that it would use."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from textmill.corpus.archives import files_in
from textmill.corpus.labels import (
    count_each,
    label_key,
    labels_in,
    merge_spellings,
    refuse_joined_labels,
)
from textmill.corpus.reading import Reading
from textmill.corpus.records import clean_records
from textmill.corpus.source import Source
from textmill.schemas import limits
from textmill.schemas.inspection import FileInspection, Inspection, Lengths
from textmill.schemas.records import Split
from textmill.schemas.settings import Settings

SAMPLE_RECORDS = 20
_SLICE = 1 << 20


def inspect(sources: Sequence[Source], settings: Settings) -> Inspection:
    tally = _Tally()
    labelled = settings.task_spec.labelled
    files = [
        tally.add_file(Reading(source, settings, "required" if labelled else "if obvious"))
        for source in files_in(sources, settings)
    ]
    if labelled and not settings.task_spec.several_labels:
        refuse_joined_labels(tally.labels)
    skipped: Counter[str] = Counter()
    splits: Counter[Split] = Counter()
    for file in files:
        skipped.update(file.skipped)
        splits[file.split] += file.records
    labels = merge_spellings(count_each(tally.labels))
    return Inspection(
        files=len(files),
        records=splits.total(),
        skipped=dict(skipped.most_common()),
        sample=tally.sample,
        labels={} if tally.too_many_labels else dict(sorted(labels.items())),
        authors=dict(tally.authors.most_common()),
        splits=splits,
        encodings=Counter(file.encoding for file in files if file.encoding),
        characters=_spread(Counter(tally.characters)),
        words=_spread(Counter(tally.words)),
        sources=files,
    )


class _Tally:
    def __init__(self) -> None:
        self.sample: list[str] = []
        self.labels: Counter[str] = Counter()
        self.classes: set[str] = set()
        self.authors: Counter[str] = Counter()
        self.too_many_labels = False
        self.characters: dict[int, int] = defaultdict(int)  # a Counter is slower
        self.words: dict[int, int] = defaultdict(int)

    def add_file(self, reading: Reading) -> FileInspection:
        records = 0
        skipped: Counter[str] = Counter()
        for text, label, reason in clean_records(reading):
            if reason:
                skipped[reason] += 1
                continue
            records += 1
            if len(self.sample) < SAMPLE_RECORDS:
                self.sample.append(text)
            self.characters[len(text)] += 1
            self.words[len(text.split()) if len(text) <= _SLICE else _count_words(text)] += 1
            if label is not None and not self.too_many_labels:
                if label not in self.labels:
                    self._add_classes(label, reading)
                self.labels[label] += 1
        if reading.authors:
            self.authors.update(reading.authors)
        source = reading.source
        return FileInspection(
            name=source.name,
            split=source.split,
            size=source.size,
            records=records,
            skipped=skipped,
            **reading.layout.model_dump(),
        )

    def _add_classes(self, label: str, reading: Reading) -> None:
        self.classes.update(map(label_key, labels_in(label)))
        self.too_many_labels = len(self.classes) > limits.CLASSES
        if self.too_many_labels and reading.labels == "required":
            raise reading.error(
                f"there are more than {limits.CLASSES:,} classes, which is the limit. Check "
                "--label-column, or merge rare classes."
            )


def _count_words(text: str) -> int:
    # In slices, since the words of a whole corpus on one line take ten times its memory.
    starts = range(0, len(text), _SLICE)
    cut_words = sum(not any(map(str.isspace, text[i - 1 : i + 1])) for i in starts[1:])
    return sum(len(text[i : i + _SLICE].split()) for i in starts) - cut_words


def _spread(counts: Counter[int]) -> Lengths:
    if not counts:
        return Lengths()
    lengths = sorted(counts)

    def percentile(share: float) -> int:
        left = share * counts.total()
        for length in lengths:
            left -= counts[length]
            if left <= 0:
                break
        return length

    return Lengths(
        total=sum(length * count for length, count in counts.items()),
        min=lengths[0],
        median=percentile(0.5),
        p95=percentile(0.95),
        max=lengths[-1],
    )
