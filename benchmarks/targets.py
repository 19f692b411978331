"""The rows of the main table: which measurements each compares, and what it must reach."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from benchmarks.bench import PERPLEXITY, Figures, Saved

# Published for `word_language_model --tied`, in pytorch/examples: ptb in its README at bcea1f5,
# and wikitext2 in its issue tracker.
PTB_AFTER_40_EPOCHS = 87.2
WIKITEXT2_AFTER_6_EPOCHS = 130.3

_BEST_PERPLEXITY, _ACCURACY, _MOST_MEGABYTES = 72, 0.912, 6_000
_DATA_STEPS = ("example_gen", "statistics_gen", "example_validator", "transform")


class Outcome(NamedTuple):
    ours: str
    theirs: str
    ratio: float
    good_enough: bool = True
    """Whether the model is as good as the row asks. If not, no speed meets the target."""


class Row(NamedTuple):
    group: str
    work: str
    ours: str
    theirs: str
    compare: Callable[[Figures, Figures], Outcome]
    target: float
    condition: str = ""
    at_most: bool = False
    """The ratio is a growth to stay under, not a speed-up to reach."""

    def outcomes(self, saved: Saved) -> list[Outcome]:
        """One for each turn that both sides took."""
        return [*map(self.compare, saved[self.ours], saved[self.theirs])]

    def met(self, outcome: Outcome) -> bool:
        within = outcome.ratio <= self.target if self.at_most else outcome.ratio >= self.target
        return within and outcome.good_enough


def _quality(figures: Figures) -> str:
    return f"perplexity {figures['perplexity']:.1f} on {figures['tokens']:,.0f} tokens"


def _race(run: Figures, whole: bool, theirs: float, about: str, perplexity: float) -> Outcome:
    ours = run["wall"] if whole else run["seconds"]["trainer"]
    return Outcome(
        f"{ours:.1f} s, {_quality(run['metrics'])}",
        f"{theirs:,.1f} s, {about}",
        theirs / ours,
        run["metrics"]["perplexity"] <= perplexity,
    )


def _six_epochs(stock: Figures) -> str:
    if "sampled_steps" in stock:
        return f"scaled to 6 epochs from {stock['sampled_steps']:,} steps"
    return f"6 epochs, {_quality(stock)}"


def _quick(run: Figures, stock: Figures, whole: bool = False) -> Outcome:
    return _race(run, whole, stock["seconds"], _six_epochs(stock), PERPLEXITY)


def _same_recipe(run: Figures, peer: Figures) -> Outcome:
    return _race(run, False, peer["seconds"], f"{peer['way']}, {_quality(peer)}", PERPLEXITY)


def _best(run: Figures, stock: Figures) -> Outcome:
    basis = f"{stock['sampled_steps']:,} steps" if "sampled_steps" in stock else "6"
    about = f"scaled to 40 epochs from {basis}, perplexity {PTB_AFTER_40_EPOCHS} (published)"
    return _race(run, False, stock["seconds"] / stock["epochs"] * 40, about, _BEST_PERPLEXITY)


def _defaults(run: Figures, stock: Figures, otherwise: float, source: str) -> Outcome:
    """`otherwise` is the perplexity to beat when the peer's steps were only sampled."""
    about = _six_epochs(stock)
    if "perplexity" not in stock:
        about += f", perplexity {otherwise} ({source}) on {stock['tokens']:,} tokens"
    found = _race(run, False, stock["seconds"], about, stock.get("perplexity", otherwise))
    # A smaller vocabulary would win by calling more words unknown.
    comparable = run["vocabulary_size"] >= 0.99 * stock["words"]
    return found._replace(
        good_enough=found.good_enough and comparable,
        ours=f"{found.ours}, {run['vocabulary_size']:,} ids; the whole run {run['wall']:.1f} s",
        theirs=f"{found.theirs}, {stock['words']:,} ids",
    )


def _throughput(run: Figures, notebook: Figures) -> Outcome:
    ours, theirs = run["targets_per_second"], notebook["targets_per_second"]
    return Outcome(f"{ours:,.0f} a second", f"{theirs:,.0f} a second", ours / theirs)


def _word(ours: Figures, theirs: Figures, key: str = "word_ms") -> Outcome:
    way = f" ({theirs['way']})" if "way" in theirs else ""
    mine, other = ours["word_ms"], theirs[key]
    return Outcome(f"{mine:.3f} ms", f"{other:.3f} ms{way}", other / mine)


def _but_the_trainer(run: Figures, stock: Figures) -> Outcome:
    ours = run["wall"] - run["seconds"]["trainer"]
    theirs = stock["wall"] - stock["seconds"]["Trainer"]
    capped = f"training capped at {run['training']['steps']} steps"
    return Outcome(f"{ours:.1f} s, {capped}", f"{theirs:.1f} s", theirs / ours)


def _imdb(run: Figures, peer: Figures) -> Outcome:
    accuracy = run["metrics"]["accuracy"]
    return Outcome(
        f"{run['wall']:.1f} s, {accuracy:.2%}",
        f"{peer['wall']:.1f} s, {peer['accuracy']:.2%}",
        peer["wall"] / run["wall"],
        accuracy >= _ACCURACY,
    )


def _night(night: Figures, first: Figures) -> Outcome:
    ours, theirs = night["wall"], first["wall"]
    return Outcome(f"{ours:.1f} s", f"{theirs:.1f} s (ours, the first run)", ours / theirs)


def _data_steps(larger: Figures, once: Figures) -> Outcome:
    more, less = (sum(run["steps"][s]["seconds"] for s in _DATA_STEPS) for run in (larger, once))
    return Outcome(f"{more:.1f} s", f"{less:.1f} s (ours, on the corpus once)", more / less)


def _memory(larger: Figures, once: Figures) -> Outcome:
    more, less = (run["steps"]["trainer"]["megabytes"] for run in (larger, once))
    return Outcome(f"{more:,.0f} MB", f"{less:,.0f} MB (ours, on the corpus once)", more / less)


def _time_for_a_word(larger: Figures, smaller: Figures) -> Outcome:
    runs = larger, smaller
    peaks = [max(step["megabytes"] for step in run["steps"].values()) for run in runs]
    ours, theirs = (
        f"{run['wall']:,.0f} s and {peak:,.0f} MB for {run['words'] / 1e6:.0f} million"
        for run, peak in zip(runs, peaks, strict=True)
    )
    more, less = (run["wall"] / run["words"] for run in runs)
    return Outcome(ours, f"{theirs} (ours)", more / less, peaks[0] < _MOST_MEGABYTES)


_MARK, _BETTER = f"perplexity {PERPLEXITY}", "a better perplexity on the same words"
_whole = partial(_quick, whole=True)
_ptb = partial(_defaults, otherwise=PERPLEXITY, source="the mark, not measured")
_wikitext2 = partial(_defaults, otherwise=WIKITEXT2_AFTER_6_EPOCHS, source="published")

# Two lines a row: what it says, then what it compares.
# fmt: off
ROWS = [
    Row("quick", "`ptb-quick`, the Trainer, against stock PyTorch",
        "ptb-quick", "stock-ptb", _quick, 12, _MARK),
    Row("quick", "`ptb-quick`, the Trainer, against the same recipe in PyTorch",
        "ptb-quick", "recipe-ptb", _same_recipe, 2, _MARK),
    Row("quick", "`ptb-quick`, the whole run, against stock PyTorch's training",
        "ptb-quick", "stock-ptb", _whole, 8, _MARK),
    Row("best", "`ptb-best`, the Trainer, against stock PyTorch",
        "ptb-best", "stock-ptb", _best, 8, f"perplexity {_BEST_PERPLEXITY}"),
    Row("defaults", "Defaults on ptb, the Trainer, against stock PyTorch",
        "ptb-defaults", "stock-ptb", _ptb, 4, _BETTER),
    Row("defaults", "Defaults on wikitext2, the Trainer, against stock PyTorch",
        "wikitext2-defaults", "stock-wikitext2", _wikitext2, 4, _BETTER),
    Row("gpu", "Defaults on ptb on a GPU, the Trainer, against stock PyTorch with cuDNN",
        "ptb-gpu", "cudnn-ptb", _ptb, 1, _BETTER),
    Row("throughput", "`headlines`, targets trained, against the notebook",
        "headlines", "notebook", _throughput, 10),
    Row("generation", "A word through Python, against the PyTorch loop",
        "api", "pytorch-loop", _word, 2),
    Row("generation", "A word through Python, against ONNX Runtime",
        "api", "onnx-loop", partial(_word, key="float32"), 2),
    Row("generation", "A word through Python, against ONNX Runtime with int8 weights",
        "api", "onnx-loop", partial(_word, key="int8"), 2),
    Row("generation", "A word through the server, against the PyTorch loop",
        "server", "pytorch-loop", _word, 2),
    Row("generation", "A word through the SavedModel's signature, against the PyTorch loop",
        "signature", "pytorch-loop", _word, 1),
    Row("pipeline", "Everything but the Trainer on lyrics, against stock TFX",
        "lyrics-steps", "tfx-lyrics", _but_the_trainer, 2.5),
    Row("pipeline", "Everything but the Trainer on imdb, against stock TFX",
        "imdb-steps", "tfx-imdb", _but_the_trainer, 2.5),
    Row("classifier", "imdb, the whole run, against naive-Bayes n-grams",
        "imdb", "naive-bayes", _imdb, 0.75, f"accuracy {_ACCURACY:.1%}"),
    Row("night", "A night with 2% more lyrics, the whole command",
        "next-night", "first-night", _night, 0.25, at_most=True),
    Row("scaling", "Ten times the corpus: the data steps",
        "ten-times", "once", _data_steps, 11, at_most=True),
    Row("scaling", "Ten times the corpus: the Trainer's peak memory, for one size of model",
        "ten-times", "once", _memory, 1.07, at_most=True),
    Row("large", "100 million words: the whole run's time for each word",
        "large", "ten-times", _time_for_a_word, 1.1, "under 6 GB", at_most=True),
]
# fmt: on
