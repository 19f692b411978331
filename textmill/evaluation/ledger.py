"""Which records a model was made from, as hashes.

A ledger stays in the workspace, beside the serving directory: a short text can be guessed from
its hash, and versions get copied to other machines.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from textmill.corpus.keys import digest
from textmill.corpus.labels import labels_in
from textmill.corpus.splitting import Division
from textmill.schemas.records import SPLITS, Split
from textmill.workspace.ledger_files import DAMAGE, UNKNOWN_LABEL, read_shard, write_arrays

_LEAST_SHARE = 0.1  # of the new records, for a file to be suspected


def lesson(label: str, text: str) -> int:
    return digest(f"{label}\0{text}")


def look_up(
    wanted: np.ndarray, keys: np.ndarray, values: np.ndarray, default: object
) -> np.ndarray:
    """For each of `wanted`, the value beside it in `keys`."""
    if not len(keys):
        return np.broadcast_to(np.asarray(default), wanted.shape)
    order = np.argsort(keys, kind="stable")
    rows = order[np.minimum(np.searchsorted(keys, wanted, sorter=order), len(keys) - 1)]
    return np.where(keys[rows] == wanted, values[rows], np.asarray(default))


class Ledger(NamedTuple):
    """All but `taught` have a row for each record of the input, or for each of its labels."""

    keys: np.ndarray
    ids: np.ndarray
    labels: np.ndarray
    sources: np.ndarray
    splits: np.ndarray  # places in SPLITS, and one past them for a record that was left out
    taught: np.ndarray  # the `lesson` of each training record

    @classmethod
    def of(cls, division: Division) -> "Ledger":
        parts, name = [*(division.splits[s] for s in SPLITS), division.left_out], cache(digest)
        hashes = cache(lambda label: [*map(digest, labels_in(label) or [label])])
        rows = [
            (entry.key, entry.id, label, name(entry.source), place)
            for place, part in enumerate(parts)
            for entry in part
            for label in hashes(entry.label)
        ]
        keys, ids, labels, sources, splits = np.array(rows, np.int64).reshape(-1, 5).T
        taught = np.array([*{lesson(e.label, e.text) for e in parts[0]}], np.int64)
        return cls(keys, ids, labels, sources, splits.astype(np.int8), taught)

    @classmethod
    def load(cls, folder: Path) -> "Ledger | None":
        """None if it is missing or damaged."""
        try:
            shards = [read_shard(path) for path in sorted(folder.glob("ledger-*.npz"))]
            return cls(*(np.concatenate([shard[name] for shard in shards]) for name in cls._fields))
        except DAMAGE:
            return None

    def save(self, folder: Path, shard: int = 0) -> None:
        write_arrays(folder / f"ledger-{shard:05}.npz", self._asdict())

    @property
    def has_labels(self) -> bool:
        return bool((self.labels != UNKNOWN_LABEL).any())

    def rows_in(self, split: Split) -> np.ndarray:
        return self.splits == SPLITS.index(split)

    def keys_in(self, split: Split) -> np.ndarray:
        return self.keys[self.rows_in(split)]

    def only_adds_to(self, earlier: "Ledger") -> bool:
        """Whether all that the earlier model trained on is still trained on."""
        return bool(np.isin(earlier.taught, self.taught).all())

    def holds_text_missing_from(self, later: "Ledger") -> bool:
        """A label is text too, and a model keeps its own."""
        labels = np.isin(self.labels, np.append(later.labels, UNKNOWN_LABEL))
        return not (np.isin(self.ids, later.ids).all() and labels.all())

    def new_sources(self, earlier: "Ledger", names: Iterable[str]) -> list[str]:
        """Those with the most records that are new or relabelled, the fullest first."""
        relabelled = earlier.labels_then(self.keys, self.labels) != self.labels
        new = relabelled | ~np.isin(self.ids, earlier.ids)
        named, counts = {digest(name): name for name in names}, Counter(self.sources[new].tolist())
        return [named[key] for key, n in counts.most_common() if n >= _LEAST_SHARE * new.sum()]

    def rekeyed(self, today: "Ledger") -> "Ledger":
        """With today's key for each record that is still there, in case the rules have changed."""
        return self._replace(keys=look_up(self.ids, today.ids, today.keys, self.keys))

    def with_labels(
        self, records: Iterable[tuple[int, str, str]], classes: Sequence[str]
    ) -> "Ledger":
        """Recover the labels that format 1 left out, from today's keys, texts and labels."""
        taught, found = set(self.taught.tolist()), {}
        for key, text, label in records:
            if was := next((c for c in (label, *classes) if lesson(c, text) in taught), None):
                found[key] = digest(was)
        keys, labels = (np.array([*column], np.int64) for column in (found, found.values()))
        return self._replace(labels=look_up(self.keys, keys, labels, UNKNOWN_LABEL))

    def labels_then(self, keys: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """For records with these keys and labels today, the labels that they had here."""
        same = np.isin(keys ^ labels, self.keys ^ self.labels)  # one key may have had several
        then = look_up(keys, self.keys, self.labels, UNKNOWN_LABEL)
        return np.where(same | (then == UNKNOWN_LABEL), labels, then)

    def label_sets(self, keys: np.ndarray) -> dict[int, list[set[int]]]:
        """For each of these keys that it has, the labels of each of that key's texts."""
        rows = np.isin(self.keys, keys)
        found: dict[int, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
        for key, text, label in np.stack([self.keys, self.ids, self.labels], 1)[rows].tolist():
            found[key][text].add(label)
        return {key: list(texts.values()) for key, texts in found.items()}
