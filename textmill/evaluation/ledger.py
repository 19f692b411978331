"""Which records a model was made from, as hashes.

A ledger stays in the workspace, beside the serving directory: a short text can be guessed from
its hash, and versions get copied to other machines.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from textmill.corpus.splitting import Division, digest
from textmill.schemas.records import SPLITS


class Ledger(NamedTuple):
    train: np.ndarray  # the keys in each split
    validation: np.ndarray
    test: np.ndarray
    taught: np.ndarray  # hashes of each training record's exact text and label

    @classmethod
    def of(cls, division: Division) -> "Ledger":
        keys = [[entry.key for entry in division.splits[split]] for split in SPLITS]
        lessons = {f"{entry.label}\0{entry.text}" for entry in division.splits["train"]}
        columns = [*keys, [digest(lesson) for lesson in lessons]]
        return cls(*(np.unique(np.array(column, np.int64)) for column in columns))

    @classmethod
    def load(cls, folder: Path) -> "Ledger | None":
        shards = []
        for path in folder.glob("ledger-*.npz"):
            with path.open("rb") as file, np.load(file) as arrays:
                shards.append([arrays[name] for name in cls._fields])
        return cls(*map(np.concatenate, zip(*shards, strict=True))) if shards else None

    def save(self, folder: Path, shard: int = 0) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / f"ledger-{shard:05}.npz").open("wb") as file:
            np.savez(file, **self._asdict())

    def only_adds_to(self, earlier: "Ledger") -> bool:
        everything = np.concatenate([self.train, self.validation, self.test])
        held_out = np.concatenate([earlier.validation, earlier.test])
        return bool(
            np.isin(earlier.taught, self.taught).all() & np.isin(held_out, everything).all()
        )

    def unseen_by(self, earlier: "Ledger") -> np.ndarray:
        """The test keys that the earlier model cannot have seen, even before an edit."""
        if self.only_adds_to(earlier):
            return np.setdiff1d(self.test, np.concatenate([earlier.train, earlier.validation]))
        return np.intersect1d(self.test, earlier.test)
