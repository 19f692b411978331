"""Has the candidate write, to measure its copying and to quote it in the report."""

from collections.abc import Iterator, Sequence
from itertools import chain, cycle, islice

import regex
import tensorflow as tf
from pydantic import BaseModel

from textmill.corpus.packs import read_packs
from textmill.schemas.settings import Settings
from textmill.schemas.signatures import GENERATE_DEFAULTS, text_input
from textmill.tasks.next_word.copying import RUN, copying
from textmill.text.masking import excerpt, redact
from textmill.text.morphemes import join_morphemes
from textmill.text.redaction import HIDDEN
from textmill.text.tokenization import clean
from textmill.text.words import WORD

_SAMPLES, _SAMPLES_TO_GATE = 40, 400
_ROWS_AT_ONCE = 128
_PROMPT_WORDS, _MOST_WORDS = 2, 20
_TEMPERATURES, _SHOWN_PROMPTS = (0.0, 0.5, 0.8, 1.2), 3
_WORD = regex.compile(rf"\s*{WORD}")


class Sample(BaseModel):
    temperature: float
    prompt: str
    continuation: str


def write_samples(
    model: tf.Module, examples_uri: str, settings: Settings
) -> tuple[dict[str, float], list[Sample]]:
    """The copying figures, and the samples to show."""
    count = _SAMPLES if settings.gate.max_copying is None else _SAMPLES_TO_GATE
    openings = _openings(examples_uri, count, settings)
    # The samples to show share the first batch, since a batch costs little more than a row.
    distinct = [*dict(openings).items()][:_SHOWN_PROMPTS]
    shown = [(*opening, temperature) for temperature in _TEMPERATURES for opening in distinct]
    rows = shown + [(*opening, GENERATE_DEFAULTS["temperature"]) for opening in openings]
    prompts, lengths, temperatures = zip(*rows, strict=True)
    texts = _generate(model, prompts, lengths, temperatures, settings)
    n = len(shown)
    figures = copying(
        _as_learned(prompts[n:], settings),
        _as_learned(texts[n:], settings),
        (_as_learned(some, settings) for some in _training_texts(examples_uri)),
    )
    return figures, quote_samples(temperatures[:n], prompts[:n], texts[:n])


def _training_texts(examples_uri: str) -> Iterator[list[str]]:
    return ([*dict.fromkeys(pack.texts)] for pack in read_packs(examples_uri, "train"))


def _openings(examples_uri: str, count: int, settings: Settings) -> list[tuple[str, int]]:
    """The first words of random training records, each with how many words to add."""
    distinct = chain.from_iterable(_training_texts(examples_uri))
    records, openings = [*islice(distinct, 2 * count)], []
    for record, masked in zip(records, redact(records), strict=True):
        words = _first_words(record, _PROMPT_WORDS + _MOST_WORDS)
        # A model that never ends a record is stopped where this one ended.
        length = _MOST_WORDS if settings.text.predict_ends else max(len(words) - _PROMPT_WORDS, 1)
        if HIDDEN not in "".join(_first_words(masked, _PROMPT_WORDS)):
            openings.append(("".join(words[:_PROMPT_WORDS]), length))
    return [*islice(cycle(openings or [("", RUN)]), count)]


def _first_words(text: str, count: int) -> list[str]:
    return [match[0] for match in islice(_WORD.finditer(text), count)]


def _generate(
    model: tf.Module,
    prompts: Sequence[str],
    lengths: Sequence[int],
    temperatures: Sequence[float],
    settings: Settings,
) -> list[str]:
    rows = {name: [value] * len(prompts) for name, value in GENERATE_DEFAULTS.items()} | {
        text_input(settings.cleaning, "prompt"): prompts,
        "max_words": lengths,
        "temperature": temperatures,
        "seed": list(range(len(prompts))),
    }
    texts = []
    for start in range(0, len(prompts), _ROWS_AT_ONCE):
        batch = {name: tf.constant(all_[start:][:_ROWS_AT_ONCE]) for name, all_ in rows.items()}
        texts += [text.decode() for text in model.signatures["generate"](**batch)["text"].numpy()]
    return texts


def _as_learned(texts: Sequence[str], settings: Settings) -> Sequence[str]:
    """A model can only copy what the user's replacements left."""
    if settings.text.morphemes:
        texts = [*map(join_morphemes, texts)]
    if settings.text.replace:
        texts = [text.decode() for text in clean(tf.constant(texts), settings).numpy()]
    return texts


def quote_samples(
    temperatures: Sequence[float], prompts: Sequence[str], texts: Sequence[str]
) -> list[Sample]:
    """With masking off, or by chance, a model may spell a secret."""
    samples, masked = [], redact([join_morphemes(text) for text in texts])
    for temperature, prompt, text in zip(temperatures, prompts, masked, strict=True):
        opening = join_morphemes(prompt) if text.startswith(join_morphemes(prompt)) else ""
        rest = excerpt(text.removeprefix(opening))
        samples.append(Sample(temperature=temperature, prompt=opening, continuation=rest))
    return samples
