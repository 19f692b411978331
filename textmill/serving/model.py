"""A pushed model, loaded for use from Python."""

import random
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from textmill.schemas import limits
from textmill.schemas.card import CARD_PATH
from textmill.schemas.errors import InputError
from textmill.schemas.job import DEFAULT_WORKSPACE
from textmill.schemas.metrics import language_metrics
from textmill.schemas.settings import Task
from textmill.schemas.signatures import GENERATE_DEFAULTS, text_input
from textmill.serving.versions import Versions, read_card
from textmill.serving.workspace import Workspace
from textmill.text.morphemes import split_morphemes
from textmill.text.passages import passages

_BATCH_CHARACTERS = 2_000_000


class Suggestion(NamedTuple):
    word: str
    probability: float


class Prediction(NamedTuple):
    label: str
    probability: float


def load(workspace: str | Path = DEFAULT_WORKSPACE, version: int | None = None) -> "Model":
    """The served model of a workspace, or another version. A version's own folder will do too."""
    if (Path(workspace) / CARD_PATH).exists():
        return Model(Path(workspace))
    versions = Versions(Workspace(workspace))
    if version is None:
        return Model(versions.served_path())
    if version not in versions.all():
        raise InputError(f"There is no version {version} in {workspace}.")
    return Model(versions.all()[version])


def batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text) + 100
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise InputError(message)


def _one_or_many(texts: str | Iterable[str]) -> Iterable[str]:
    return [texts] if isinstance(texts, str) else texts


class Model:
    def __init__(self, path: Path) -> None:
        self.card = read_card(path)
        import tensorflow as tf  # after the card, so that a mistake is reported at once

        self.saved_model = tf.saved_model.load(str(path))
        self._tensor = tf.constant

    def call(self, signature: str, **inputs: Any) -> dict[str, np.ndarray]:
        """Call a signature with its inputs exactly as given."""
        tensors = {name: self._tensor(value) for name, value in inputs.items()}
        outputs = self.saved_model.signatures[signature](**tensors)
        return {name: value.numpy() for name, value in outputs.items()}

    def prepare(self, text: str) -> str:
        """Do to text what the pipeline did before the graph saw it."""
        text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
        return split_morphemes(text) if self.card.settings.text.morphemes else text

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
        self._require_task("next-word", "generate")
        most = limits.GENERATED_WORDS
        _require(words is None or 1 <= words <= most, f"words must be from 1 to {most:,}.")
        _require(1 <= samples <= limits.SAMPLES, f"samples must be from 1 to {limits.SAMPLES:,}.")
        _require(0 <= temperature < np.inf, "temperature must be 0 or more.")
        _require(top_k >= 0, "top_k must be 0 (no limit) or more.")
        _require(0 < top_p <= 1, "top_p must be above 0 and at most 1.")
        prepared = self.prepare(prompt)
        row = {
            text_input(self.card.settings, "prompt"): prepared,
            "max_words": words or GENERATE_DEFAULTS["max_words"],
            "stop_at_end": words is None,
            "temperature": float(temperature),
            "top_k": min(top_k, self.card.training.vocabulary_size),
            "top_p": float(top_p),
        }
        seeds = random.Random(seed).sample(range(2**31), samples)
        rows = {name: [value] * samples for name, value in row.items()}
        texts = self.call("generate", seed=seeds, **rows)["text"]
        return [prompt + text.decode().removeprefix(prepared) for text in texts]

    def suggest(self, text: str, top: int = 5) -> list[Suggestion]:
        """The next word after a space, or else the completions of the last word."""
        self._require_task("next-word", "suggest")
        _require(1 <= top <= limits.SUGGESTIONS, f"top must be from 1 to {limits.SUGGESTIONS}.")
        found = self._call_on_texts("serving_default", [text])
        best = zip(found["words"][0, :top], found["probabilities"][0, :top], strict=True)
        return [Suggestion(word.decode(), float(chance)) for word, chance in best if word]

    def score(self, texts: str | Iterable[str]) -> dict[str, float]:
        """Metrics over all the texts. Each is one record, cut into passages as in training."""
        self._require_task("next-word", "score")
        sums: Counter[str] = Counter()
        for batch in batches(chain.from_iterable(map(passages, _one_or_many(texts)))):
            scores = self._call_on_texts("score", batch)
            sums.update({name: float(part.sum(dtype=float)) for name, part in scores.items()})
        _require(bool(sums), "There is no text to score.")
        return language_metrics(sums) | {"log_probability": sums["log_probability"]}

    def classify(self, texts: str | Iterable[str]) -> list[Prediction]:
        """The likeliest label of each text, in order."""
        self._require_task("classify", "classify")
        predictions = []
        for batch in batches(_one_or_many(texts)):
            found = self._call_on_texts("serving_default", batch)
            best = zip(found["label"], found["probabilities"].max(axis=1), strict=True)
            predictions += [Prediction(label.decode(), float(chance)) for label, chance in best]
        return predictions

    def _call_on_texts(self, signature: str, texts: Sequence[str]) -> dict[str, np.ndarray]:
        return self.call(signature, **{text_input(self.card.settings): [*map(self.prepare, texts)]})

    def _require_task(self, task: Task, action: str) -> None:
        _require(
            self.card.settings.task == task,
            f"`{action}` needs a model trained with --task {task}, and version "
            f"{self.card.version} was trained with --task {self.card.settings.task}.",
        )
