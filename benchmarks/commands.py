"""Every command from a cold start, with a tiny and a large input where it takes one."""

import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from benchmarks import corpora
from benchmarks.bench import Bench, Figures
from benchmarks.client import served
from tests.server import push_copy

# A command's arguments, by the description of their input.
Cases = dict[str, Sequence[object]]

_QUICK = 1.0  # seconds; below this one timing is mostly noise, and three are cheap


def _time(bench: Bench, arguments: Sequence[object]) -> float:
    times = [bench.textmill(*arguments)[0]]
    if times[0] < _QUICK:
        times += [bench.textmill(*arguments)[0] for _ in range(2)]
    return statistics.median(times)


def _size(path: Path) -> str:
    files = list(path.rglob("*.txt")) or [path]
    return f"{path.stem}, {sum(file.stat().st_size for file in files) / 1e6:.1f} MB"


def _cases(bench: Bench, writer: Path, classifier: Path, out: Path) -> Iterator[tuple[str, Cases]]:
    sonnets, news = bench.data / corpora.SONNETS, bench.data / corpora.NEWS
    line, tiny = next(corpora.lines(sonnets)), out / "line.txt"
    tiny.write_text(line, encoding="utf-8")
    long = " ".join(islice(corpora.lines(news), 200))[:10_000]
    writes, classifies = f"--workspace={writer}", f"--workspace={classifier}"

    def on_files(*arguments: object) -> Cases:
        return {"one line": [*arguments, tiny], _size(news): [*arguments, news]}

    yield "`--help`", {"": ["--help"]}
    for name in ("recipes", "versions", "report", "status"):
        yield f"`{name}`", {"": [name, writes]}
    yield "`rollback`", {"": ["rollback", 1, f"--workspace={out / 'two-versions'}"]}
    yield "`inspect`", on_files("inspect")
    yield "`vectorize`", on_files("vectorize", "--mode=tfidf", f"--output={out / 'matrix.npz'}")
    suggest, generate = ["suggest", writes], ["generate", writes, line]
    yield "`suggest`", {"one line": [*suggest, line], "10,000 characters": [*suggest, long]}
    complete = ["complete", writes]
    yield "`complete`", {"one line": [*complete, line], "10,000 characters": [*complete, long]}
    yield "`generate`", {f"{n:,} words": [*generate, f"--words={n}"] for n in (10, 2_000)}
    yield "`neighbours`", {"": ["neighbours", "the", writes]}
    yield "`embeddings`", {"": ["embeddings", out / "projector", writes]}
    yield "`classify`", {"one line": ["classify", line, classifies]}
    explain = ["classify", "--explain", classifies]
    yield (
        "`classify --explain`",
        {"one line": [*explain, line], "10,000 characters": [*explain, long]},
    )
    yield (
        "`export`",
        {"next word": ["export", out / "a", writes], "imdb": ["export", out / "b", classifies]},
    )
    few, many = out / "few.csv", bench.files("imdb")[1]
    corpora.write_rows(many, few, 100)
    for name in ("evaluate", "mislabels"):
        yield (
            f"`{name}`",
            {"100 reviews": [name, few, classifies], "imdb's test file": [name, many, classifies]},
        )
    output = f"--output={out / 'rows.jsonl'}"
    yield "Batch `score`", on_files("score", writes, output)
    yield "Batch `classify`", on_files("classify", classifies, output, "--input")

    spec = [f"--output={out / 'spec.yaml'}", "--target=kubeflow", "--image=textmill"]
    places = ["--volume=data:/data", "/data/text", "--workspace=/data/workspace"]
    yield "`deploy compile`", {"": ["deploy", "compile", *spec, *places]}

    brief = ["--set=training.max_steps=5", "--set=gate.enabled=false"] if bench.smoke else []
    runs = {
        _size(sonnets): ["run", sonnets, f"--workspace={out / 'sonnets'}", *brief],
        f"{_size(news)}, to classify": [
            *("run", news, "--task=classify", f"--workspace={out / 'news'}", *brief)
        ],
    }
    yield "`run`", runs
    yield "`run`, nothing changed", runs
    if not bench.smoke:  # it takes no settings, so it cannot be cut short
        yield "`demo`", {"": ["demo", f"--workspace={out / 'demo'}"]}


def _first_answer(workspace: Path) -> float:
    started = time.perf_counter()
    with served(workspace) as predict:
        predict("serving_default", ["the "])
        return time.perf_counter() - started


def measure(bench: Bench, writer: Path, classifier: Path) -> Figures:
    out = bench.fresh("commands")
    for _ in range(2):
        push_copy(writer, out / "two-versions")
    # The first import fills the disk cache, and leaving at once skips the unloading.
    bare = "import os, tensorflow; os._exit(0)"
    importing = min(bench.timed(sys.executable, "-c", bare)[0] for _ in range(2))
    times = {"A bare `import tensorflow`": [("", importing)]}
    for name, cases in _cases(bench, writer, classifier, out):
        times[name] = [(about, _time(bench, arguments)) for about, arguments in cases.items()]
    times["`serve`, to its first answer"] = [("one word", _first_answer(writer))]
    return {"rows": [{"name": name, "times": each} for name, each in times.items()]}
