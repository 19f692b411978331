"""A model's outputs on records as if it had never seen them."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from textmill.evaluation.ledger import look_up
from textmill.schemas.card import Classes
from textmill.text.batching import batches
from textmill.workspace.ledger_files import DAMAGE, read_arrays, write_arrays

Outputs = dict[str, np.ndarray]
"""A signature's outputs, with a row for each record."""

_FILE = "out-of-fold.npz"


def take(outputs: Outputs, rows: Any) -> Outputs:
    return {name: column[rows] for name, column in outputs.items()}


def joined(parts: list[Outputs]) -> Outputs:
    """The columns that all the parts have."""
    names = set.intersection(*map(set, parts))
    return {name: np.concatenate([part[name] for part in parts]) for name in names}


class OutOfFold(NamedTuple):
    """For each training record, the outputs of the fold's model that did not train on it."""

    keys: np.ndarray
    outputs: Outputs

    @classmethod
    def load(cls, folder: Path) -> "OutOfFold | None":
        try:
            arrays = read_arrays(folder / _FILE)
            return cls(arrays.pop("keys"), arrays)
        except (FileNotFoundError, *DAMAGE):
            return None

    def save(self, folder: Path) -> None:
        write_arrays(folder / _FILE, {"keys": self.keys, **self.outputs})

    def without_text(self) -> "OutOfFold":
        numbers = {name: one for name, one in self.outputs.items() if one.dtype.kind in "bfi"}
        return OutOfFold(self.keys, numbers)


class Predictor(NamedTuple):
    model: Any
    signature: str
    classes: Classes
    out_of_fold: OutOfFold | None = None

    def __call__(self, keys: list[int], texts: list[str]) -> Outputs:
        if self.out_of_fold is None:
            return self._run(texts)
        stored = self.out_of_fold
        rows = look_up(np.array(keys), stored.keys, np.arange(len(stored.keys)), -1)
        found, missing = np.flatnonzero(rows >= 0), np.flatnonzero(rows < 0)
        parts = [take(stored.outputs, rows[found])]
        if len(missing):
            parts.append(self._run([texts[row] for row in missing]))
        return take(joined(parts), np.argsort(np.concatenate([found, missing])))

    def _run(self, texts: list[str]) -> Outputs:
        signature = self.model.signatures[self.signature]
        calls = [signature(tf.constant(batch)) for batch in batches(texts)]
        return {name: np.concatenate([call[name] for call in calls]) for name in calls[0]}
