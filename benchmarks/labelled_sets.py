"""The labelled corpora, in one form for textmill and the peers, and how answers are scored."""

import csv
import json
import random
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from benchmarks.corpora import lines, open_text

Rows = list[dict[str, Any]]

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
PARTS = ("train", "validation", "test", "unrelated")


def _table(path: Path, **form: Any) -> Rows:
    with open_text(path) as file:
        rows = list(csv.reader(file, **form))[1:]
    return [{"text": row[-2], "label": row[-1]} for row in rows if row[-2].strip()]


def _emotions(path: Path) -> Rows:
    return [{"text": row["text"], "label": row["labels"]} for row in map(json.loads, lines(path))]


def _divided(labels: dict[str, str], train: int) -> dict[str, Rows]:
    rows = [{"text": text, "label": label} for text, label in labels.items()]
    random.Random(0).shuffle(rows)
    return {"train": rows[:train], "test": rows[train:]}


def _news(data: Path) -> dict[str, Rows]:
    files = sorted((data / "bbc").glob("*/*.txt"))
    return _divided({"\n".join(lines(file)): file.parent.name for file in files}, 200)


def _desks(data: Path) -> dict[str, Rows]:
    with open_text(data / "nyt/ArticlesApril2018.csv") as file:
        desks = {row["snippet"]: row["newDesk"] for row in csv.DictReader(file)}
    largest = dict(Counter(desks.values()).most_common(10))
    return _divided({text: desk for text, desk in desks.items() if desk in largest}, 500)


def _files(reader: Callable[[Path], Rows], **names: str) -> Callable[[Path], dict[str, Rows]]:
    return lambda data: {part: reader(data / name) for part, name in names.items()}


def _intents(data: Path) -> dict[str, Rows]:
    parts = {part: _table(data / f"clinc150/{part}.csv") for part in PARTS[:3]}
    return parts | {"unrelated": [{"text": t} for t in lines(data / "clinc150/out_of_scope.txt")]}


SETS = {
    "banking77-10": _files(_table, train="banking77/train_10.csv", test="banking77/test.csv"),
    "banking77": _files(_table, train="banking77/train.csv", test="banking77/test.csv"),
    "clinc150": _intents,
    "goemotions": _files(
        _emotions,
        train="goemotions/train.jsonl.gz",
        validation="goemotions/validation.jsonl",
        test="goemotions/test.jsonl",
    ),
    "imdb": _files(_table, train="imdb/train.csv.gz", test="imdb/test.csv.gz"),
    "nsmc": _files(
        lambda path: _table(path, delimiter="\t", quoting=csv.QUOTE_NONE),
        train="nsmc/ratings_train_rebuilt.txt.gz",
        test="nsmc/ratings_test.txt.gz",
    ),
    # No default was chosen on these two.
    "nyt-desks": _desks,
    "bbc-200": _news,
}


def write(parts: dict[str, Rows], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for part, rows in parts.items():
        (folder / f"{part}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def read(folder: Path) -> list[Rows]:
    paths = (folder / f"{part}.jsonl" for part in PARTS)
    return [[*map(json.loads, lines(path))] if path.exists() else [] for path in paths]


def texts_of(rows: Rows) -> list[str]:
    return [row["text"] for row in rows]


def indicators(rows: Rows, classes: list[str]) -> np.ndarray:
    sets = (set(np.ravel(row["label"]).tolist()) for row in rows)
    return np.array([[label in own for label in classes] for own in sets])


def figures(
    rows: Rows,
    classes: list[str],
    chosen: np.ndarray,
    confidences: np.ndarray,
    of_unrelated: np.ndarray | None = None,
) -> dict[str, float]:
    """`score` is the accuracy or, with several labels, the macro F1."""
    truth = indicators(rows, classes)
    found = {"score": float((truth == chosen).all(axis=1).mean())}
    if isinstance(rows[0]["label"], list):
        found["score"] = float(f1_score(truth, chosen, average="macro", zero_division=0))
    if of_unrelated is not None:
        in_scope = np.arange(len(rows) + len(of_unrelated)) < len(rows)
        found["auc"] = float(roc_auc_score(in_scope, np.append(confidences, of_unrelated)))
    return found
