"""textmill's classifiers beside the peers, with default settings on every corpus.

python -m benchmarks.classifiers DATA RESULTS PEERS_VENV [SET...] [--sides SIDE...] [--time]

A figure that RESULTS already holds is not measured again.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import textmill
from benchmarks import labelled_sets
from benchmarks.labelled_sets import ENCODER, SETS, Rows, figures, indicators, texts_of
from benchmarks.timing import speeds

_OURS = {"textmill": None, "textmill --encoder": ENCODER}
_SIDES = (*_OURS, "scikit-learn", "fastText", "sentence-transformers")
_WITH_ENCODERS = ("banking77-10", "banking77", "clinc150", "goemotions", "nyt-desks")
_ROUTED = ("banking77-10", "banking77", "clinc150")
_PRECISION, _CHANGED, _LISTED = 0.95, 0.05, 300


def _train(folder: Path, workspace: Path, encoder: str | None) -> float:
    train, validation, _, _ = labelled_sets.read(folder)
    summary = textmill.run(
        folder / "train.jsonl",
        workspace,
        task="multilabel" if isinstance(train[0]["label"], list) else "classify",
        validation=[folder / "validation.jsonl"] if validation else None,
        # A run's test split sets the thresholds of `precision`.
        test=None if folder.name in _ROUTED else [folder / "test.jsonl"],
        settings={"model.encoder": encoder},
    )
    if summary.status == "rejected":
        sys.exit(summary.reason)
    return summary.seconds["total"]


def _ours(folder: Path, side: str, timed: bool) -> dict[str, float]:
    workspace = folder / side.replace(" ", "")
    seconds = _train(folder, workspace, _OURS[side])
    model, (_, _, test, unrelated) = textmill.load(workspace), labelled_sets.read(folder)
    if timed:
        return speeds(model.classify, texts_of(test))
    found, classes = model.classify(texts_of(test)), model.card.training.classes
    chosen = indicators([{"label": [one.label for one in row.labels]} for row in found], classes)
    confidences = np.array([row.probability or 0 for row in found])
    others = [row.probability for row in model.classify(texts_of(unrelated))]
    measured = figures(test, classes, chosen, confidences, np.array(others) if others else None)
    if not _OURS[side] and folder.name in _ROUTED:
        answers = zip(model.classify(texts_of(test), precision=_PRECISION), test, strict=True)
        right = [one.label == row["label"] for one, row in answers if not one.unsure]
        measured |= {"answered": len(right) / len(test), "right": sum(right) / max(len(right), 1)}
    if not _OURS[side] and folder.name == "banking77":
        measured["mislabels"] = _mislabels(labelled_sets.read(folder)[0], workspace)
    return measured | {"confidence": float(confidences.mean()), "seconds": seconds}


def _mislabels(rows: Rows, workspace: Path) -> float:
    """The share of the first that are listed whose labels were changed."""
    chance, classes = random.Random(0), {row["label"] for row in rows}
    changed = set(chance.sample(range(len(rows)), round(_CHANGED * len(rows))))
    for place in changed:
        rows[place]["label"] = chance.choice(sorted(classes - {rows[place]["label"]}))
    with tempfile.TemporaryDirectory() as scratch:
        labelled_sets.write({"train": rows}, Path(scratch))
        listed = textmill.mislabels(workspace, Path(scratch, "train.jsonl"))[:_LISTED]
    return sum(one.line - 1 in changed for one in listed) / _LISTED


def _peer(folder: Path, side: str, timed: bool, venv: Path) -> dict[str, float]:
    command = [venv / "bin/python", "-m", "benchmarks.peers.labelled", side, folder]
    return json.loads(subprocess.check_output(command + ["--time"] * timed).splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.classifiers", description=__doc__)
    for name in ("data", "results", "peers"):
        parser.add_argument(name, type=Path)
    parser.add_argument("sets", nargs="*", help=f"of {', '.join(SETS)}; all by default")
    parser.add_argument("--sides", nargs="*", choices=_SIDES, default=_SIDES)
    parser.add_argument("--time", action="store_true", help="time predictions instead")
    given = parser.parse_args()
    for name in given.sets or SETS:
        if not (folder := given.results / name).exists():
            labelled_sets.write(SETS[name](given.data), folder)
        for side in given.sides:
            if side in (_SIDES[1], _SIDES[-1]) and name not in _WITH_ENCODERS:
                continue
            if not (kept := folder / f"{side}{'-time' * given.time}.json").exists():
                job = folder, side, given.time
                kept.write_text(
                    json.dumps(_ours(*job) if side in _OURS else _peer(*job, given.peers))
                )
            found = json.loads(kept.read_bytes()).items()
            print(
                name, side, *(f"{key} {value:.4g}" for key, value in found), sep=" | ", flush=True
            )


if __name__ == "__main__":
    main()
