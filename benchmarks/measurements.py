"""Every measurement by name, in the order that they run: ours, then the peer's."""

import json
import shutil
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from benchmarks import commands, corpora
from benchmarks.bench import Bench, Figures
from textmill.runtime.model import find_version
from textmill.schemas.card import ModelCard
from textmill.schemas.signatures import GENERATE_DEFAULTS
from textmill.workspace.formats import read_card

# The runs whose models the later measurements use.
WRITER, COMPLETER, CLASSIFIER = "ptb-quick", "lyrics-steps", "imdb"
_SAMPLE_SECONDS = 40
_DEFAULTS = ("--unit=file", "--set=text.tokenizer=whitespace")
_SMOKE = ("--set=training.max_steps=5", "--set=gate.enabled=false")


class Measurement(NamedTuple):
    about: str
    take: Callable[[Bench], Figures]
    models: tuple[str, ...] = ()
    by_default: bool = True
    """Whether it is taken when nothing is named."""


def _card(bench: Bench, name: str) -> ModelCard:
    return read_card(find_version(bench.workspace(name), None))


def _run(bench: Bench, name: str, *arguments: object) -> Figures:
    bench.fresh(name)
    return _run_in(bench, name, *arguments)


def _run_in(bench: Bench, name: str, *arguments: object) -> Figures:
    options = ["--set=training.device=cpu", *arguments, *(_SMOKE if bench.smoke else ())]
    spent, output = bench.textmill("run", *options, "--workspace", bench.workspace(name), "--json")
    training = _card(bench, name).training.model_dump(exclude={"history"})
    return json.loads(output) | {"wall": spent, "training": training}


def _language(name: str, corpus: str, options: tuple[str, ...], bench: Bench) -> Figures:
    train, validation, test = bench.files(corpus)
    return _run(bench, name, train, "--validation", validation, "--test", test, *options)


def _recipe(name: str, bench: Bench) -> Figures:
    return _language(name, "ptb", (f"--recipe={name}",), bench)


def _headlines(bench: Bench) -> Figures:
    return _run(bench, "headlines", bench.data / corpora.HEADLINES, "--recipe=headlines")


def _imdb(bench: Bench) -> Figures:
    train, test = bench.files("imdb")
    return _run(bench, "imdb", train, "--test", test, "--task=classify")


# These two train only enough to pass the gate. The other steps do their full work.
def _lyrics_steps(bench: Bench) -> Figures:
    return _run(bench, "lyrics-steps", bench.data / corpora.LYRICS, "--set=training.max_steps=300")


def _imdb_steps(bench: Bench) -> Figures:
    train, _ = bench.files("imdb")
    return _run(bench, "imdb-steps", train, "--task=classify", "--set=training.max_steps=50")


def _first_night(bench: Bench) -> Figures:
    corpora.write_nights(bench.data / corpora.LYRICS, corpus := bench.fresh("nights"))
    return _run(bench, "first-night", corpus / "earlier")


def _next_night(bench: Bench) -> Figures:
    workspace = bench.fresh("next-night")
    shutil.copytree(bench.workspace("first-night"), workspace, dirs_exist_ok=True)
    inputs = (bench.workspace("nights") / name for name in ("earlier", "new"))
    return _run_in(bench, "next-night", *inputs)


def _scaling(copies: int, bench: Bench) -> Figures:
    corpus, workspace = bench.fresh("copies"), bench.fresh("scaling")
    words = corpora.write_copies(bench.data / corpora.LYRICS, corpus, copies)
    figures = bench.module("scaling", corpus, workspace)
    for folder in (corpus, workspace):
        shutil.rmtree(folder)
    return figures | {"words": words}


def _latency(way: str, bench: Bench) -> Figures:
    return bench.module("latency", way, bench.workspace(WRITER))


def _calls(bench: Bench) -> Figures:
    models = bench.workspace(COMPLETER), bench.workspace(CLASSIFIER)
    return bench.module("calls", *models, bench.data / corpora.NEWS)


def _commands(bench: Bench) -> Figures:
    return commands.measure(bench, bench.workspace(COMPLETER), bench.workspace(CLASSIFIER))


def _stock_pytorch(corpus: str, bench: Bench) -> Figures:
    sampled = corpus != "ptb" or bench.sample_ptb
    options = [f"--sample={1 if bench.smoke else _SAMPLE_SECONDS}"] if sampled else []
    return bench.module("peers.stock_pytorch", *bench.files(corpus), *options, peers=True)


def _cudnn_pytorch(bench: Bench) -> Figures:
    return bench.module("peers.stock_pytorch", *bench.files("ptb"), "--device=cuda", peers=True)


def _recipe_pytorch(bench: Bench) -> Figures:
    return bench.module("peers.recipe_pytorch", *bench.files("ptb"), peers=True)


def _generation(peer: str, bench: Bench) -> Figures:
    training = _card(bench, WRITER).training
    sampling = ("temperature", "top_k", "top_p")
    return bench.module(
        f"peers.{peer}_generation",
        *(f"--{name.replace('_', '-')}={GENERATE_DEFAULTS[name]}" for name in sampling),
        f"--words={training.vocabulary_size}",
        f"--embedding={training.architecture.embedding}",
        "--layers",
        *training.architecture.layers,
        peers=True,
    )


def _notebook(bench: Bench) -> Figures:
    return bench.module("peers.notebook", bench.data / corpora.HEADLINES)


def _stock_tfx(source: str, bench: Bench) -> Figures:
    folder = bench.fresh("csv")
    corpora.write_csv(bench.data / source, folder / "records.csv")  # before the clock starts
    return bench.module("peers.stock_tfx", folder, bench.fresh("stock-tfx"))


def _naive_bayes(bench: Bench) -> Figures:
    return bench.module("peers.naive_bayes", *bench.files("imdb"), peers=True)


MEASUREMENTS = {
    "ptb-quick": Measurement("The recipe on ptb", partial(_recipe, "ptb-quick")),
    "recipe-ptb": Measurement("The same recipe in PyTorch", _recipe_pytorch),
    "stock-ptb": Measurement("Stock PyTorch on ptb", partial(_stock_pytorch, "ptb")),
    "ptb-best": Measurement("The recipe on ptb", partial(_recipe, "ptb-best")),
    "ptb-defaults": Measurement(
        "Default settings on ptb", partial(_language, "ptb-defaults", "ptb", _DEFAULTS)
    ),
    "ptb-gpu": Measurement(
        "Default settings on ptb, on a GPU",
        partial(_language, "ptb-gpu", "ptb", (*_DEFAULTS, "--set=training.device=gpu")),
        by_default=False,
    ),
    "cudnn-ptb": Measurement("Stock PyTorch on ptb, on a GPU", _cudnn_pytorch, by_default=False),
    "wikitext2-defaults": Measurement(
        "Default settings on wikitext2",
        partial(_language, "wikitext2-defaults", "wikitext2", _DEFAULTS),
    ),
    "stock-wikitext2": Measurement(
        "A sample of stock PyTorch's steps on wikitext2", partial(_stock_pytorch, "wikitext2")
    ),
    "headlines": Measurement("The recipe on its articles", _headlines),
    "notebook": Measurement("The headlines notebook's training", _notebook),
    "api": Measurement("generate in Python", partial(_latency, "api"), (WRITER,)),
    "server": Measurement("generate through the server", partial(_latency, "server"), (WRITER,)),
    "signature": Measurement(
        "generate through the SavedModel alone", partial(_latency, "signature"), (WRITER,)
    ),
    "pytorch-loop": Measurement(
        "Generation in PyTorch", partial(_generation, "pytorch"), (WRITER,)
    ),
    "onnx-loop": Measurement("Generation in ONNX Runtime", partial(_generation, "onnx"), (WRITER,)),
    "lyrics-steps": Measurement("A run on lyrics, briefly trained", _lyrics_steps),
    "tfx-lyrics": Measurement("Stock TFX on lyrics", partial(_stock_tfx, corpora.LYRICS)),
    "imdb-steps": Measurement("A run on imdb's training file, briefly trained", _imdb_steps),
    "tfx-imdb": Measurement(
        "Stock TFX on imdb's training file", partial(_stock_tfx, corpora.SPLITS["imdb"][0])
    ),
    "imdb": Measurement("A whole run on imdb, with its test file", _imdb),
    "naive-bayes": Measurement("The n-gram peer on imdb", _naive_bayes),
    "first-night": Measurement("A run on 98% of lyrics", _first_night),
    "next-night": Measurement("The next, with the rest", _next_night, ("first-night",)),
    "once": Measurement("Each step's time and memory on lyrics", partial(_scaling, 1)),
    "ten-times": Measurement("The same on ten times as much", partial(_scaling, 10)),
    "large": Measurement("And on 100 million words", partial(_scaling, 66), by_default=False),
    "commands": Measurement("Each command from a cold start", _commands, (COMPLETER, CLASSIFIER)),
    "calls": Measurement(
        "Python and HTTP calls on a loaded model", _calls, (COMPLETER, CLASSIFIER)
    ),
}
