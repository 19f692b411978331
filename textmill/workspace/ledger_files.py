"""A ledger's files, in every released format. Apart from `formats`, since they need NumPy."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from textmill.corpus.keys import digest
from textmill.schemas.records import SPLITS

Arrays = dict[str, np.ndarray]
UNKNOWN_LABEL = 0
ENCODINGS = "encodings.npz"

DAMAGE = (BadZipFile, EOFError, KeyError, ValueError)
"""What reading a cut-off or overwritten file raises."""


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        np.savez(file, **arrays)


def read_arrays(path: Path) -> Arrays:
    with path.open("rb") as file, np.load(file) as arrays:
        return dict(arrays)


def copy_encodings(source: Path, target: Path) -> None:
    if (source / ENCODINGS).exists():
        (target / ENCODINGS).write_bytes((source / ENCODINGS).read_bytes())


def read_shard(path: Path) -> Arrays:
    arrays = read_arrays(path)
    return arrays if "ids" in arrays else _shard_from_format_1(arrays)


def read_profile(path: Path) -> dict:
    profile = json.loads(path.read_bytes())
    if "words" in profile:  # format 1 spelled them out
        profile["shares"] = {digest(word): share for word, share in profile["words"].items()}
    return profile


def _shard_from_format_1(arrays: Arrays) -> Arrays:
    """It held each split's ids, and no labels or files."""
    ids = np.concatenate([arrays[split] for split in SPLITS])
    return {
        "keys": ids,
        "ids": ids,
        "labels": np.full_like(ids, UNKNOWN_LABEL),
        "sources": np.zeros_like(ids),
        "splits": np.repeat(range(len(SPLITS)), [len(arrays[split]) for split in SPLITS]),
        "taught": arrays["taught"],
    }
