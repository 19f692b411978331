"""Python and HTTP calls on loaded models, with a tiny and a large input.

python -m benchmarks.calls WRITER CLASSIFIER FOLDER_OF_TEXT
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import textmill
from benchmarks.client import served
from benchmarks.corpora import lines
from benchmarks.latency import request
from benchmarks.timing import finish, seconds, typical_ms
from textmill.runtime.portable import textmill_lite

_ROWS, _CHARACTERS, _WORDS = 1_000, 10_000, 2_000


def _time(name: str, call: Callable[[Any], object], inputs: dict[str, Any]) -> dict[str, Any]:
    """The tiny input has warmed the model by the time that the large one runs, once."""
    tiny, large = (partial(call, given) for given in inputs.values())
    times = typical_ms(tiny, 0.3) / 1000, seconds(large)
    return {"name": name, "times": list(zip(inputs, times, strict=True))}


def measure(writer: Path, classifier: Path, folder: Path) -> Iterator[dict[str, Any]]:
    texts = list(islice(lines(folder), _ROWS))
    size = sum(map(len, texts)) / 1000
    rows = {"one line": texts[:1], f"{len(texts):,} lines, {size:.0f} kB": texts}
    prefixes = {"one line": texts[0], f"{_CHARACTERS:,} characters": " ".join(texts)[:_CHARACTERS]}
    lengths = {"10 words": 10, f"{_WORDS:,} words": _WORDS}

    model = textmill.load(writer)
    yield _time("Python `suggest`", model.suggest, prefixes)
    yield _time("Python `complete`", model.complete, prefixes)
    yield _time("Python `generate`", lambda words: model.generate("the", words=words), lengths)
    yield _time("Python `score`", model.score, rows)
    classify = textmill.load(classifier).classify
    yield _time("Python `classify`", classify, rows)
    yield _time("Python `classify`, explained", partial(classify, explain=True), prefixes)
    yield _time(
        "The signature `complete`",
        lambda text: model.call("complete", text=[text], after=[""]),
        prefixes,
    )
    with TemporaryDirectory() as exported:
        textmill.export(exported, writer)
        yield _time("The export's `complete`", textmill_lite.load(exported).complete, prefixes)
        textmill.export(exported, classifier)
        yield _time("The export's `classify`", textmill_lite.load(exported).classify, rows)
    with served(writer) as predict:
        yield _time("HTTP suggest", lambda text: predict("serving_default", [text]), prefixes)
        yield _time(
            "HTTP complete",
            lambda text: predict("complete", [{"text": text, "after": ""}]),
            prefixes,
        )
        yield _time("HTTP generate", lambda n: predict("generate", [request(0, n)]), lengths)
        yield _time("HTTP score", partial(predict, "score"), rows)
    with served(classifier) as predict:
        yield _time("HTTP classify", partial(predict, "serving_default"), rows)


if __name__ == "__main__":
    finish(rows=list(measure(*map(Path, sys.argv[1:]))))
