"""What ExampleGen found, and whether a model can be trained on it."""

from collections import Counter

from pydantic import BaseModel

from textmill.schemas import limits
from textmill.schemas.errors import InputError
from textmill.schemas.records import SPLITS, Split
from textmill.schemas.settings import Settings

_FEWEST: dict[Split, int] = {"train": 1, "validation": 1, "test": 2}  # noise needs two scores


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

    def check(self, settings: Settings) -> None:
        self._check_size(settings)
        if settings.task == "classify":
            self._check_labels()

    def _check_size(self, settings: Settings) -> None:
        data = settings.data
        wanted = {
            "train": True,
            "validation": data.validation or data.validation_share,
            "test": data.test or data.test_share,
        }
        if all(self.records[split] >= _FEWEST[split] for split in SPLITS if wanted[split]):
            return
        found = ", ".join(f"{count:,} {split}" for split, count in self.records.items())
        skips = "".join(f"; {count:,} skipped: {why}" for why, count in self.skipped.items())
        advice = "Add text (a few hundred distinct records at least)"
        if data.unit in ("paragraph", "file") and settings.task == "next-word":
            advice += ", try --unit line"
        raise InputError(
            f"Too few records to split ({found}{skips}). {advice}, "
            "or give separate files with --validation and --test."
        )

    def _check_labels(self) -> None:
        known = self.labels["train"]
        if len(known) > limits.CLASSES:
            raise InputError(
                f"There are {len(known):,} different labels, and the limit is {limits.CLASSES:,}. "
                "Check that --label-column names the right column."
            )
        if len(known) < 2:
            raise InputError(
                f"Every training record has the label {next(iter(known))!r}. A classifier needs "
                "two classes or more: add some, or name another column with --label-column."
            )
        for split in SPLITS:
            if unseen := sorted(set(self.labels[split]) - set(known)):
                raise InputError(
                    f"The {split} split has labels that no training record has: "
                    f"{', '.join(map(repr, unseen[:5]))}. Correct their spelling, add more "
                    "records with them, or remove those records."
                )
