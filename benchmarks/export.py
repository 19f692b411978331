"""The portable export beside its SavedModel: quality, the time of a key, and a cold start.

python -m benchmarks.export DATA RESULTS [CORPUS...] [--megabytes N]

RESULTS keeps the workspaces, which are those of `benchmarks.autocomplete`.
"""

import argparse
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import textmill
from benchmarks.autocomplete import CORPORA, WORDS, typing
from benchmarks.labelled_sets import SETS, texts_of
from benchmarks.peers.ngram_script import NgramScript
from benchmarks.timing import seconds
from tests.browser import chromium, visiting
from tests.export.exports import npm_install, static_server
from textmill.runtime.portable import textmill_lite
from textmill.tasks.next_word.keystrokes import first_words

_FIRST_ANSWER = """import textmill_lite
textmill_lite.load().suggest("Thanks for yo")
print(*(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))"""
_TYPE_IN_A_PAGE = """async (texts) => {
  const model = await (await import("./textmill_lite.js")).load(), times = [];
  for (const text of texts) for (let at = 0; at < text.length; at++) {
    const started = performance.now();
    await model.complete(text.slice(0, at));
    times.push(performance.now() - started);
  }
  return times;
}"""


def in_chromium(folder: Path, texts: list[str]) -> dict[str, float]:
    npm_install(folder)
    with chromium() as browser, static_server(folder) as url, visiting(browser, url) as page:
        times = page.evaluate(_TYPE_IN_A_PAGE, list(first_words(texts, WORDS // 2)))
    return {"median ms": np.median(times), "99% under ms": np.percentile(times, 99)}


def cold_start(folder: Path, workspace: Path) -> dict[str, float]:
    def output(*arguments: object) -> bytes:
        command = [sys.executable, *map(str, arguments)]
        return subprocess.check_output(command, cwd=folder)

    own = "-c", _FIRST_ANSWER
    command = "-m", "textmill", "suggest", "Thanks for yo", "--workspace", workspace.resolve()
    rounds = [[seconds(lambda one=one: output(*one)) for one in (own, command)] for _ in range(3)]
    export, saved = map(statistics.median, zip(*rounds, strict=True))
    return {"seconds": export, "MB": int(output(*own)) / 1000, "`textmill suggest`": saved}


def completing(given: argparse.Namespace, name: str) -> dict[str, dict]:
    train, test = CORPORA[name](given.data)
    workspace, folder = given.results / name, given.results / f"{name}-export"
    textmill.run(train, workspace, settings={"export.max_megabytes": given.megabytes})
    return {
        "files": {"MB": textmill.export(folder, workspace).bytes / 1e6},
        "the export": typing(test, textmill_lite.load(folder).complete),
        "the SavedModel": typing(test, textmill.load(workspace).complete),
        "the script": typing(test, NgramScript(train).complete),
        "Chromium": in_chromium(folder, test),
        "a cold start": cold_start(folder, workspace),
    }


def classifying(given: argparse.Namespace, name: str) -> dict[str, dict]:
    parts = SETS[name](given.data)
    workspace, folder = given.results / f"{name}-labels", given.results / f"{name}-labels-export"
    settings = {"export.max_megabytes": given.megabytes}
    textmill.run(pd.DataFrame(parts["train"]), workspace, task="classify", settings=settings)
    found = {"files": {"MB": textmill.export(folder, workspace).bytes / 1e6}}
    texts, labels = texts_of(parts["test"]), [row["label"] for row in parts["test"]]
    sides = {"the export": textmill_lite.load(folder), "the SavedModel": textmill.load(workspace)}
    for side, model in sides.items():
        right = [
            one.label == label for one, label in zip(model.classify(texts), labels, strict=True)
        ]
        times = [
            seconds(lambda text=text, model=model: model.classify(text)) for text in texts[::5]
        ]
        found[side] = {"accuracy": np.mean(right), "median ms": 1000 * np.median(times)}
    return found


def main() -> None:
    jobs = {
        "replies": completing,
        "emails": completing,
        "emails-small": completing,
        "banking77": classifying,
    }
    parser = argparse.ArgumentParser("python -m benchmarks.export", description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("corpora", nargs="*", help=f"of {', '.join(jobs)}; all by default")
    parser.add_argument("--megabytes", type=float, help="export.max_megabytes")
    given = parser.parse_args()
    for name in given.corpora or jobs:
        for side, found in jobs[name](given, name).items():
            print(name, side, *(f"{k} {v:.4g}" for k, v in found.items()), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
