"""The next-word task's signatures, metrics and gate checks."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import tensorflow as tf

from textmill.corpus.packs import Pack, first_records
from textmill.corpus.word_lists import never_offered
from textmill.evaluation.comparison import Estimate, compare, ratio_margin, ratio_sums
from textmill.evaluation.predictor import Outputs, Predictor
from textmill.models.export import Signature, Signatures
from textmill.models.lite import Lite
from textmill.models.network import HeldOut, TrainingData
from textmill.models.networks.language_model import LanguageModel
from textmill.runtime.completion import Completions
from textmill.runtime.scores import language_metrics
from textmill.schemas.settings import Settings
from textmill.schemas.signatures import GENERATE_DEFAULTS, text_input
from textmill.schemas.summary import Comparison
from textmill.tasks.next_word.completion import Completer
from textmill.tasks.next_word.generation import Generator
from textmill.tasks.next_word.keystrokes import first_words, keystrokes_saved, share_saved
from textmill.tasks.next_word.lexicon import Lexicon
from textmill.tasks.next_word.mixture_fitting import fit_mixture
from textmill.tasks.next_word.never import Never
from textmill.tasks.next_word.portable import lite_search, portable_text
from textmill.tasks.next_word.request_limits import limited
from textmill.tasks.next_word.samples import write_samples
from textmill.tasks.next_word.scoring import Scorer
from textmill.tasks.next_word.suggestion import CharacterSuggester, WordSuggester
from textmill.tasks.task import Task
from textmill.text.morphemes import join_morphemes

# With these sizes, trying out a model of six million parameters takes a few seconds.
_TEST_CHARACTERS = 100_000
_TYPED_WORDS, _TYPED_WORDS_BY_SUGGESTION = 500, 100
_TYPED_WORDS_BY_THE_EXPORT = 1_000
_RATIOS = {
    "bits_per_byte": ("bits", "bytes"),
    "top1": ("top1", "tokens"),
    "top3": ("top3", "tokens"),
    "log_probability": ("log_probability", "tokens"),
}


class NextWord(Task):
    signature = "score"

    def signatures(
        self, network: LanguageModel, data: TrainingData, held_out: HeldOut | None
    ) -> Signatures:
        vocabulary, settings = data.vocabulary, network.settings
        mixture = fit_mixture(network, data) if settings.has_mixture else None
        never = Never(never_offered(settings), vocabulary)
        suggester = (
            CharacterSuggester(network, vocabulary, never)
            if vocabulary.tokenizer.by_character
            else WordSuggester(network, vocabulary, mixture, never)
        )
        text = {text_input(settings.cleaning): "the "}
        prompt = {text_input(settings.cleaning, "prompt"): "the"} | GENERATE_DEFAULTS
        generator = Generator(network, vocabulary, never)
        scorer = Scorer(network, vocabulary, data.counts, mixture)
        counts = {"mixture": mixture} if mixture else {}
        signatures = {
            "serving_default": limited(Signature(suggester, text)),
            "generate": limited(Signature(generator, prompt, {"generation": generator.stages})),
            "score": limited(Signature(scorer, text, counts), any_rows=True),
        }
        if mixture and settings.has_complete_signature:
            lexicon = Lexicon(vocabulary, data.listed, never.tokens)
            completer = Completer(network, vocabulary, mixture, lexicon, never)
            modules = {
                "completion": completer.stages,
                "portable_text": portable_text(settings, never),
            }
            complete = Signature(completer, text | {"after": ""}, modules)
            signatures["complete"] = limited(complete, any_length=True)
        return signatures

    def lite(self, saved: tf.Module) -> Lite:
        return lite_search(saved)

    def try_export(
        self, export: Any, candidate: Predictor, records: Pack, settings: Settings
    ) -> tuple[str, Estimate, Estimate]:
        sides = export.complete, Completions(candidate.model, settings.cleaning)
        texts = list(first_words(records.texts, _TYPED_WORDS_BY_THE_EXPORT))
        return "keystrokes_saved", share_saved(texts, sides[0]), share_saved(texts, sides[1])

    def sums(self, label: str, outputs: Outputs) -> dict[Any, float]:
        columns = {**outputs, "squared_gain": np.square(outputs["word_gain"], dtype=float)}
        sums: dict[Any, float] = {name: c.sum(dtype=float).item() for name, c in columns.items()}
        for name, (part, whole) in _RATIOS.items():
            sums |= ratio_sums(name, outputs[part], outputs[whole])
        return sums

    def metrics(self, sums: Counter) -> tuple[dict[str, Any], Comparison]:
        trivial_cost = -sums["trivial_log_probability"]
        versus = compare(sums["records"], -sums["word_gain"], sums["squared_gain"], trivial_cost)
        # The gain on words counts only so far as the ends of lines don't give it back.
        versus.excess = max(versus.excess, -sums["log_probability"] / max(trivial_cost, 1e-9) - 1)
        metrics = language_metrics(sums)
        metrics |= {f"{name}_margin": ratio_margin(name, sums) for name in _RATIOS}
        metrics["perplexity_margin"] = metrics["perplexity"] * metrics.pop("log_probability_margin")
        if "network_log_probability" in sums:
            alone = sums["network_log_probability"] / max(sums["tokens"], 1)
            metrics["network_perplexity"] = math.exp(-alone)
        return metrics, versus

    def estimates(self, outputs: Outputs, labels: np.ndarray) -> dict[str, Estimate]:
        """Only bits compare models with different vocabularies. Format 1 has no mixture."""
        alone = outputs.get("network_bits", outputs["bits"])
        return {
            "bits_per_byte": Estimate.of_ratio(outputs["bits"], outputs["bytes"]),
            "network_bits_per_byte": Estimate.of_ratio(alone, outputs["bytes"]),
        }

    def try_out(
        self, candidate: Predictor, examples_uri: str, settings: Settings
    ) -> tuple[dict[str, float], dict[str, Any]]:
        model, texts = candidate.model, first_records(examples_uri, "test", _TEST_CHARACTERS).texts
        with ThreadPoolExecutor(1) as pool:  # each is a chain of small steps, which fills one core
            typing = pool.submit(_keystrokes, model, texts, settings)
            copied, samples = write_samples(model, examples_uri, settings)
        return typing.result() | copied, {"samples": samples}

    def objection(self, metrics: Mapping[str, Any], settings: Settings) -> str | None:
        limit = settings.gate.max_copying
        if limit is None or metrics["copying"] <= limit:
            return None
        return (
            f"The candidate copies {metrics['copying']:.1%} of its words from the training text, "
            f"and gate.max_copying allows {limit:.1%}. Add text, set data.drop_duplicates=true, "
            "train for fewer epochs, or raise the limit."
        )


def _keystrokes(model: tf.Module, texts: Sequence[str], settings: Settings) -> dict[str, float]:
    words = _TYPED_WORDS if settings.has_complete_signature else _TYPED_WORDS_BY_SUGGESTION
    complete = Completions(model, settings.cleaning)
    return keystrokes_saved(map(join_morphemes, texts), complete, words)
