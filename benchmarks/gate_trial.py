"""Puts good and bad nights through the real pipeline, and counts what the gate lets by.

python -m benchmarks.gate_trial DATA RESULTS.jsonl [CORPUS...]

Nights that RESULTS.jsonl already holds are not run again. To save time no report is drawn, and a
next-word model is exported with only the signature that the gate reads.
"""

import argparse
import csv
import json
import random
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import textmill
from benchmarks import corpora
from benchmarks.night_kinds import KINDS, Files, Rows, Stock
from tests import in_process
from tests.corpora import write_table
from textmill.workarounds.slow_imports import import_tfx

SEEDS, NIGHTS = 5, 30
_MONTH = "30 nights"
_UNSEEN = 1_000  # records that no version trains on


class Corpus(NamedTuple):
    task: str
    file: str
    sizes: tuple[int, ...]
    """Of the first version's input, by seed in turn."""


# Classifiers are tried both below and above the size at which they stop cross-validating.
CORPORA = {
    "banking77": Corpus("classify", "banking77/train.csv", (800, 5_200)),
    "shakespeare": Corpus("next-word", "shakespeare/input.txt", (2_000,)),
    "clinc150": Corpus("classify", "clinc150/train.csv", (800, 5_200)),
    "replies": Corpus("next-word", "replies/train.jsonl.gz", (1_500,)),
}
_SMALL_CLASSES = 25


def _read(path: Path) -> Rows:
    if path.suffix == ".csv":
        with path.open(encoding="utf-8", newline="") as file:
            return [(text, label) for text, label in csv.reader(file)][1:]
    lines = corpora.lines(path)
    return [(json.loads(line)["text"] if ".jsonl" in path.suffixes else line, "") for line in lines]


def _stock(data: Path, corpus: Corpus, seed: int) -> tuple[Stock, Rows]:
    """And records that stay unseen."""
    chance, size = random.Random(seed), corpus.sizes[seed % len(corpus.sizes)]
    rows = _read(data / corpus.file)
    chance.shuffle(rows)
    if corpus.task != "classify":
        unseen, rows = rows[:_UNSEEN], rows[_UNSEEN:]
        return Stock(rows[:size], rows[:size], rows[size:], [], [], chance), unseen
    classes = [label for label, _ in Counter(label for _, label in rows).most_common()]
    new, grows = chance.sample(classes[:_SMALL_CLASSES], 2)
    chosen = {*classes[: _SMALL_CLASSES if size < 1_000 else None]} - {new}
    new_class, rows = [r for r in rows if r[1] == new][:60], [r for r in rows if r[1] in chosen]
    unseen, rows = rows[:_UNSEEN], rows[_UNSEEN:]
    lopsided = [row for row in rows if row[1] == grows][15:]
    rows = [row for row in rows if row not in lopsided]
    stock = Stock(rows[:size], rows[:size], rows[size:], lopsided, new_class, chance)
    stock.served = stock.mislabelled(stock.correct, 0.01)
    return stock, unseen


class _Site:
    def __init__(self, folder: Path, task: str, seed: int, unseen: Rows) -> None:
        self._folder, self._options = folder, {"task": task, "settings": {"training.seed": seed}}
        self._unseen = write_table(folder / "unseen.csv", unseen)

    def run(self, files: Files, workspace: str, after: str | None = None) -> dict[str, Any]:
        inputs, home = self._folder / "input", self._folder / workspace
        shutil.rmtree(inputs, ignore_errors=True)
        inputs.mkdir()
        for name, rows in files.items():
            write_table(inputs / f"{name}.csv", rows)
        if after:
            shutil.copytree(self._folder / after, home, ignore=shutil.ignore_patterns("pipelines"))
        summary = in_process.run(inputs, home, text_column="text", **self._options)
        return summary.model_dump(include={"status", "reason", "warm_start"})

    def score(self, workspace: str) -> float:
        metrics = textmill.evaluate(
            self._unseen, self._folder / workspace, text_column="text"
        ).metrics
        return metrics.get("accuracy") or metrics["bits_per_byte"]


def _loss(task: str, score: float, before: float) -> float:
    """Points of accuracy, or percent of the bits per byte."""
    return 100 * (before - score if task == "classify" else score / before - 1)


def _nights(site: _Site, stock: Stock, task: str, done: set[str]) -> Iterator[dict[str, Any]]:
    if not (kinds := [kind for kind in KINDS[task] if kind.name not in done]):
        return
    site.run({"main": stock.served}, "first")
    before = site.score("first")
    for number, kind in enumerate(kinds):
        stock.chance.seed(f"{kind.name} {stock.served[0]}")
        found = site.run(kind.make(stock), f"night-{number}", after="first")
        if found["status"] == "pushed":
            found["loss"] = _loss(task, site.score(f"night-{number}"), before)
        yield {"kind": kind.name, "good": kind.good} | found


def _month(site: _Site, stock: Stock, task: str, done: set[str]) -> Iterator[dict[str, Any]]:
    if _MONTH not in done:
        files = [{"main": stock.served + stock.more(0.015 * n)} for n in range(NIGHTS + 1)]
        nights = [site.run(tonight, "nightly") for tonight in files][1:]
        site.run(files[-1], "cold")
        rejected = [night["reason"] for night in nights if night["status"] == "rejected"]
        loss = _loss(task, site.score("nightly"), site.score("cold"))
        warm = sum(night["warm_start"] for night in nights)
        yield {"kind": _MONTH, "rejected": rejected, "warm": warm, "loss": loss}


def _load(results: Path) -> list[dict[str, Any]]:
    return [*map(json.loads, results.read_text().splitlines())] if results.exists() else []


@contextmanager
def _only_what_the_gate_reads() -> Iterator[None]:
    import_tfx()
    from textmill.tasks.next_word.task import NextWord

    signatures = NextWord.signatures

    def score_alone(*arguments: Any) -> dict:
        return {NextWord.signature: signatures(*arguments)[NextWord.signature]}

    with (
        patch.multiple(NextWord, signatures=score_alone, try_out=lambda *_: ({}, {})),
        patch("textmill.pipeline.ending.write_report", return_value=None),
    ):
        yield


def _try(data: Path, results: Path, name: str, seed: int) -> None:
    """The seed after the last is the month's."""
    corpus, scenario = CORPORA[name], _month if seed == SEEDS else _nights
    done = {r["kind"] for r in _load(results) if (r["corpus"], r["seed"]) == (name, seed)}
    stock, unseen = _stock(data, corpus, seed)
    with tempfile.TemporaryDirectory() as scratch, _only_what_the_gate_reads():
        site = _Site(Path(scratch), corpus.task, seed, unseen)
        for found in scenario(site, stock, corpus.task, done):
            with results.open("a") as file:
                print(json.dumps({"corpus": name, "seed": seed} | found), file=file)


def _table(results: Path) -> Iterator[str]:
    groups = defaultdict(list)
    for night in _load(results):
        groups[night["corpus"], night.get("good"), night["kind"]].append(night)
    yield "| Corpus | Night | Should be | Pushed | Largest loss |\n| --- | --- | --- | --- | --- |"
    for (corpus, good, kind), nights in sorted(groups.items(), key=str):
        pushed = f"{sum(night.get('status') == 'pushed' for night in nights)} of {len(nights)}"
        if kind == _MONTH:
            pushed = f"{NIGHTS - len(nights[0]['rejected'])} of {NIGHTS}, {nights[0]['warm']} warm"
        losses = [night["loss"] for night in nights if "loss" in night]
        should, loss = (
            "rejected" if good is False else "pushed",
            f"{max(losses):.1f}" if losses else "",
        )
        yield f"| {corpus} | {kind} | {should} | {pushed} | {loss} |"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.gate_trial", description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("corpora", nargs="*", help=f"of {', '.join(CORPORA)}; all by default")
    parser.add_argument("--seeds", nargs="*", type=int, default=range(SEEDS + 1))
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    # TensorFlow keeps some of every graph, so each seed gets a fresh process.
    with ProcessPoolExecutor(given.jobs, max_tasks_per_child=1) as pool:
        jobs = [(name, seed) for seed in given.seeds for name in given.corpora or CORPORA]
        for job in [pool.submit(_try, given.data, given.results, *job) for job in jobs]:
            job.result()
    print("\n".join(_table(given.results)))


if __name__ == "__main__":
    main()
