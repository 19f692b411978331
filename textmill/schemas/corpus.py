"""What ExampleGen found."""

from collections import Counter

from pydantic import BaseModel

from textmill.schemas.records import SPLITS, Split

SHOWN_CONFLICTS = 5


class Conflict(BaseModel):
    """One text with several labels."""

    text: str
    labels: list[str]


class Corpus(BaseModel):
    fingerprint: str = ""
    """A hash of the input's content."""
    records: dict[Split, int] = dict.fromkeys(SPLITS, 0)
    skipped: dict[str, int] = {}
    labels: dict[Split, dict[str, int]] = {split: {} for split in SPLITS}
    masked_secrets: int = 0
    """How many times the tokenizer masks something, over all the splits."""
    stray_labels: dict[Split, dict[str, int]] = {split: {} for split in SPLITS}
    """Of the records left out because their label is on fewer than two training records."""
    folds: int = 0
    folded: int = 0
    """How many records cross-validation scores."""
    conflicts: int = 0
    conflict_examples: list[Conflict] = []

    @property
    def strays(self) -> dict[str, int]:
        return dict(sum(map(Counter, self.stray_labels.values()), Counter()).most_common())

    def without_text(self) -> "Corpus":
        """For a card, which travels with its model."""
        return Corpus(**self.model_dump(exclude={"conflict_examples", "stray_labels"}))

    def __add__(self, other: "Corpus") -> "Corpus":
        return Corpus(
            fingerprint=self.fingerprint,
            records={split: self.records[split] + other.records[split] for split in SPLITS},
            skipped=Counter(self.skipped) + Counter(other.skipped),
            labels={s: Counter(self.labels[s]) + Counter(other.labels[s]) for s in SPLITS},
            masked_secrets=self.masked_secrets + other.masked_secrets,
            stray_labels={
                s: Counter(self.stray_labels[s]) + Counter(other.stray_labels[s]) for s in SPLITS
            },
            folds=self.folds or other.folds,
            folded=self.folded + other.folded,
            conflicts=self.conflicts + other.conflicts,
            conflict_examples=[*self.conflict_examples, *other.conflict_examples][:SHOWN_CONFLICTS],
        )
