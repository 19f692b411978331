"""What ExampleGen found."""

from collections import Counter

from pydantic import BaseModel

from textmill.schemas.records import SPLITS, Split


class Corpus(BaseModel):
    fingerprint: str = ""
    """A hash of the input's content."""
    records: dict[Split, int] = dict.fromkeys(SPLITS, 0)
    skipped: dict[str, int] = {}
    labels: dict[Split, dict[str, int]] = {split: {} for split in SPLITS}
    masked_secrets: int = 0
    """How many times the tokenizer masks something, over all the splits."""

    def __add__(self, other: "Corpus") -> "Corpus":
        return Corpus(
            fingerprint=self.fingerprint,
            records={split: self.records[split] + other.records[split] for split in SPLITS},
            skipped=Counter(self.skipped) + Counter(other.skipped),
            labels={s: Counter(self.labels[s]) + Counter(other.labels[s]) for s in SPLITS},
            masked_secrets=self.masked_secrets + other.masked_secrets,
        )
