"""An encoder's vectors, kept from night to night, so that a record is encoded only once."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from textmill.corpus.keys import digest
from textmill.workspace.ledger_files import DAMAGE, ENCODINGS, read_arrays, write_arrays


class Encodings:
    """Only those that were asked for are saved, so a removed record's vector goes with it."""

    def __init__(self) -> None:
        self._known: dict[int, np.ndarray] = {}
        self._used: set[int] = set()

    def load(self, folder: Path) -> None:
        with suppress(FileNotFoundError, *DAMAGE):
            stored = read_arrays(folder / ENCODINGS)
            self._known = dict(zip(stored["ids"].tolist(), stored["vectors"], strict=True))

    def save(self, folder: Path) -> None:
        if ids := sorted(self._used):
            write_arrays(folder / ENCODINGS, {"ids": ids, "vectors": [self._known[i] for i in ids]})

    def of(
        self, texts: Sequence[bytes], encoder: str, encode: Callable[[list[bytes]], np.ndarray]
    ) -> np.ndarray:
        """`encoder` tells its vectors from those of any other."""
        ids = [digest(encoder + text.decode()) for text in texts]
        if new := {i: text for i, text in zip(ids, texts, strict=True) if i not in self._known}:
            self._known |= zip(new, encode([*new.values()]).astype(np.float16), strict=True)
        self._used.update(ids)
        return np.array([self._known[i] for i in ids], np.float32)
