"""What a run would read, from the readers that it would use."""

from collections import Counter
from collections.abc import Sequence

from textmill.corpus.reading import Reading
from textmill.corpus.records import clean_records
from textmill.corpus.source import Source
from textmill.schemas import limits
from textmill.schemas.inspection import FileInspection, Inspection, Lengths
from textmill.schemas.records import Record, Split
from textmill.schemas.settings import Settings

SAMPLE_RECORDS = 20
_SLICE = 1 << 20


def inspect(sources: Sequence[Source], settings: Settings) -> Inspection:
    tally = _Tally()
    labelled = settings.task_spec.labelled
    files = [
        tally.add_file(Reading(source, settings, "required" if labelled else "if obvious"))
        for source in sources
    ]
    skipped: Counter[str] = Counter()
    splits: Counter[Split] = Counter()
    for file in files:
        skipped.update(file.skipped)
        splits[file.split] += file.records
    return Inspection(
        files=len(files),
        records=splits.total(),
        skipped=dict(skipped.most_common()),
        sample=tally.sample,
        labels={} if tally.too_many_labels else dict(sorted(tally.labels.items())),
        splits=splits,
        encodings=Counter(file.encoding for file in files if file.encoding),
        characters=_spread(tally.characters),
        words=_spread(tally.words),
        sources=files,
    )


class _Tally:
    def __init__(self) -> None:
        self.sample: list[str] = []
        self.labels: Counter[str] = Counter()
        self.too_many_labels = False
        self.characters: Counter[int] = Counter()
        self.words: Counter[int] = Counter()

    def add_file(self, reading: Reading) -> FileInspection:
        records = 0
        skipped: Counter[str] = Counter()
        for record in clean_records(reading):
            if record.skipped:
                skipped[record.skipped] += 1
            else:
                records += 1
                self._add(record, reading)
        source = reading.source
        return FileInspection(
            name=source.name,
            split=source.split,
            size=source.size,
            records=records,
            skipped=skipped,
            **reading.layout.model_dump(),
        )

    def _add(self, record: Record, reading: Reading) -> None:
        if len(self.sample) < SAMPLE_RECORDS:
            self.sample.append(record.text)
        self.characters[len(record.text)] += 1
        self.words[_count_words(record.text)] += 1
        if record.label is not None and not self.too_many_labels:
            self.labels[record.label] += 1
            self.too_many_labels = len(self.labels) > limits.CLASSES
            if self.too_many_labels and reading.labels == "required":
                raise reading.error(
                    f"there are more than {limits.CLASSES:,} classes, which is the limit. Check "
                    "--label-column, or merge rare classes."
                )


def _count_words(text: str) -> int:
    if len(text) <= _SLICE:
        return len(text.split())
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
