"""A pushed model, loaded for use from Python."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from textmill.corpus.cleaning import clean
from textmill.corpus.passages import passages
from textmill.runtime.compiled import compile_generate, compiling_pays
from textmill.runtime.completion import Completion, Completions, prepare
from textmill.runtime.evidence import evidence
from textmill.runtime.predictions import Evidence, Prediction, least_probability, predictions
from textmill.runtime.scores import score_metrics
from textmill.schemas import limits
from textmill.schemas.card import CARD_PATH, ModelCard
from textmill.schemas.errors import InputError, TooLargeError
from textmill.schemas.job import DEFAULT_WORKSPACE
from textmill.schemas.registry import tasks_where
from textmill.schemas.signatures import GENERATE_DEFAULTS, REFUSALS, text_input
from textmill.storage.paths import local_copy
from textmill.text.batching import batches
from textmill.text.encoder_files import missing_extra
from textmill.text.redaction import mask
from textmill.workarounds.slow_imports import import_tensorflow
from textmill.workspace.damage import damaged, verify
from textmill.workspace.formats import read_card
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions

_SAMPLES_AT_ONCE = 100


class Suggestion(NamedTuple):
    word: str
    probability: float


def find_version(workspace: str | Path, version: int | None) -> Path:
    home = Workspace(workspace)
    if (home.path / CARD_PATH).exists():
        return home.path
    versions = Versions(home)
    if version is None:
        return versions.served_path()
    if version not in versions.all():
        raise InputError(f"There is no version {version} in {workspace}.")
    return versions.all()[version]


def load(
    workspace: str | Path = DEFAULT_WORKSPACE, version: int | None = None, *, compiled: bool = True
) -> "Model":
    """The served model of a workspace, or another version. A version's own folder will do too.

    `compiled` spends some seconds on XLA, and makes `generate` and `complete` faster after that.
    """
    return Model(find_version(workspace, version), compiled)


def require_action(card: ModelCard, action: str) -> None:
    if action not in card.task_spec.actions:
        able = tasks_where(lambda task: action in task.actions)
        raise InputError(
            f"`{action}` needs a model trained with --task {able}, and version {card.version} was "
            f"trained with --task {card.task}."
        )


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise InputError(message)


def _as_records(texts: str | Iterable[str]) -> Iterable[str]:
    """Without markup and the like, as in training."""
    return map(clean, [texts] if isinstance(texts, str) else texts)


class Model:
    def __init__(self, path: Path, compiled: bool = True) -> None:
        self.card, self._compiled = read_card(path), compiled
        import_tensorflow()  # after the card, so that a mistake is reported at once
        import tensorflow as tf

        try:
            for library in self.card.training.libraries:
                import_module(library)
        except ImportError:
            raise missing_extra(f"Version {self.card.version} has an encoder, which") from None
        # One small step after another gains nothing from a GPU.
        with local_copy(path) as folder, tf.device("CPU"):
            try:
                self.saved_model = tf.saved_model.load(str(folder))
            except Exception as error:  # which one depends on the file and where it was cut
                if verify(path).checksums:
                    raise
                raise damaged(path, f"loading it raised {type(error).__name__}") from error
        self._tensor, self._invalid = tf.constant, tf.errors.InvalidArgumentError
        self._completions = Completions(self.saved_model, self.card.cleaning, compiled)

    def call(self, signature: str, **inputs: Any) -> dict[str, np.ndarray]:
        """Call a signature with its inputs exactly as given."""
        function = self.saved_model.signatures[signature]
        if signature == "generate" and self._compiled and compiling_pays(self.card, inputs):
            function = self._compiled_generate
        try:
            outputs = function(**{name: self._tensor(value) for name, value in inputs.items()})
        except self._invalid as error:
            if reason := next((one for one in REFUSALS.values() if one in str(error)), None):
                raise TooLargeError(reason) from None
            raise
        return {name: value.numpy() for name, value in outputs.items()}

    @cached_property
    def _compiled_generate(self) -> Callable[..., dict]:
        return compile_generate(self.saved_model, self.card.cleaning)

    def require_short(self, text: str) -> None:
        if (most := self.card.task_spec.longest_text) and len(text) > most:
            raise TooLargeError(f"A text may have {most:,} characters at most. Give less at once.")

    def prepare(self, text: str) -> str:
        return prepare(text, self.card.cleaning)

    def generate(
        self,
        prompt: str = "",
        *,
        words: int | None = None,
        samples: int = 1,
        temperature: float = GENERATE_DEFAULTS["temperature"],
        top_k: int = GENERATE_DEFAULTS["top_k"],
        top_p: float = GENERATE_DEFAULTS["top_p"],
        seed: int | None = None,
    ) -> list[str]:
        """Continue the prompt to the end of a record, or by exactly `words` words."""
        require_action(self.card, "generate")
        self.require_short(prompt)
        most = limits.GENERATED_WORDS
        _require(words is None or 1 <= words <= most, f"words must be from 1 to {most:,}.")
        _require(1 <= samples <= limits.SAMPLES, f"samples must be from 1 to {limits.SAMPLES:,}.")
        _require(0 <= temperature < np.inf, "temperature must be 0 or more.")
        _require(top_k >= 0, "top_k must be 0 (no limit) or more.")
        _require(0 < top_p <= 1, "top_p must be above 0 and at most 1.")
        row: dict[str, Any] = {
            "max_words": words or GENERATE_DEFAULTS["max_words"],
            "stop_at_end": words is None,
            "temperature": float(temperature),
            "top_k": min(top_k, self.card.training.vocabulary_size),
            "top_p": float(top_p),
        }
        seeds = random.Random(seed).sample(range(2**31), samples)
        texts = []
        room = limits.REQUEST_CHARACTERS // (len(self.prepare(prompt)) + 1)
        at_once = min(_SAMPLES_AT_ONCE, most // row["max_words"], room)
        for start in range(0, samples, at_once):
            some = seeds[start : start + at_once]
            rows = {name: [value] * len(some) for name, value in row.items()}
            texts += self.continue_prompts([prompt] * len(some), seed=some, **rows)
        return texts

    def continue_prompts(self, prompts: Sequence[str], **options: list) -> list[str]:
        """The `generate` signature on raw text. Each sample starts with its prompt as written."""
        prepared = [self.prepare(prompt) for prompt in prompts]
        name = text_input(self.card.cleaning, "prompt")
        samples = self.call("generate", **{name: prepared}, **options)["text"]
        rows = zip(prompts, prepared, samples, strict=True)
        return [prompt + sample.decode().removeprefix(sent) for prompt, sent, sample in rows]

    def complete(self, text: str, after: str = "", top: int = 3) -> list[Completion]:
        """Edits for a cursor that stands between `text` and `after`, the best first."""
        require_action(self.card, "complete")
        _require(1 <= top <= limits.SUGGESTIONS, f"top must be from 1 to {limits.SUGGESTIONS}.")
        return self._completions(text, after)[:top]

    def suggest(self, text: str, top: int = 5) -> list[Suggestion]:
        """The next word after a space, or else the completions of the last word."""
        require_action(self.card, "suggest")
        self.require_short(text)
        _require(1 <= top <= limits.SUGGESTIONS, f"top must be from 1 to {limits.SUGGESTIONS}.")
        found = self.call_on_texts("serving_default", [text])
        best = zip(found["words"][0, :top], found["probabilities"][0, :top], strict=True)
        return [Suggestion(word.decode(), float(probability)) for word, probability in best if word]

    def score(self, texts: str | Iterable[str]) -> dict[str, float]:
        """Metrics over all the texts. Each is one record, cut into passages as in training."""
        require_action(self.card, "score")
        sums: Counter[str] = Counter()
        for batch in batches(_as_records(texts)):
            sums.update({name: float(each.sum()) for name, each in self.score_each(batch).items()})
        _require(bool(sums), "There is no text to score.")
        return score_metrics(sums)

    def score_each(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        """The `score` signature's sums for each text, over its passages."""
        cut = [list(passages(text)) for text in texts]
        name, rows = text_input(self.card.cleaning), map(self.prepare, chain.from_iterable(cut))
        calls = [self.call("score", **{name: batch}) for batch in batches(rows)]
        starts = np.cumsum([0, *map(len, cut[:-1])])
        return {
            name: np.add.reduceat(np.concatenate([c[name] for c in calls], dtype=float), starts)
            for name in calls[0]
        }

    def classify(
        self,
        texts: str | Iterable[str],
        *,
        top: int | None = None,
        precision: float | None = None,
        explain: bool = False,
    ) -> list[Prediction]:
        """Each text's label, in order. A rare class need not be the likeliest to be chosen."""
        return self.classify_records(_as_records(texts), top, precision, explain)

    def classify_records(
        self, texts: Iterable[str], top: int | None, precision: float | None, explain: bool
    ) -> list[Prediction]:
        """For texts that a reader has cleaned."""
        require_action(self.card, "classify")
        _require(top is None or top >= 1, "top must be 1 or more.")
        least, found = least_probability(self.card, precision), list[Prediction]()
        for batch in batches(texts):
            outputs = self.call_on_texts("serving_default", batch)
            found += predictions(outputs, self.card.training.classes, top, least)
            for text, one in zip(batch, found[-len(batch) :], strict=True) if explain else ():
                one.evidence = self._evidence(text, one.label) if one.label else []
        return found

    def _evidence(self, text: str, label: str) -> list[Evidence]:
        read = mask(text) if self.card.cleaning.mask_secrets else text
        return evidence(read, partial(self._log_odds, label))

    def _log_odds(self, label: str, texts: list[str]) -> np.ndarray:
        shares = self.call_on_texts("serving_default", texts)["probabilities"].astype(float)
        own = shares[:, place := self.card.training.classes.index(label)]
        # Near 1 a probability has few digits left, and the other classes' still have all theirs.
        rest = 1 - own if self.card.task_spec.several_labels else np.delete(shares, place, 1).sum(1)
        return np.log(own.clip(1e-30)) - np.log(rest.clip(1e-30))

    def call_on_texts(self, signature: str, texts: Sequence[str]) -> dict[str, np.ndarray]:
        return self.call(signature, **{text_input(self.card.cleaning): [*map(self.prepare, texts)]})
