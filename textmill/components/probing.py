"""Tries the candidate through its own signatures, as its users will, on samples of bounded size."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, cycle, islice

import regex
import tensorflow as tf

from textmill.components import exhibits
from textmill.components.copying import RUN, copying
from textmill.components.keystrokes import keystrokes_saved
from textmill.components.masking import as_written, redact
from textmill.components.packs import read_packs
from textmill.schemas.report import Exhibits, Sample
from textmill.schemas.settings import Settings
from textmill.schemas.signatures import GENERATE_DEFAULTS, text_input
from textmill.text.marks import UNSPACED
from textmill.text.redaction import HIDDEN
from textmill.text.tokenizer import clean

# Sample sizes keep the probing of a model with six million parameters to about a second.
_TEST_CHARACTERS = {"next-word": 100_000, "classify": 500_000}
_TYPED_WORDS, _TYPED_WORDS_BY_CHARACTER = 250, 60
_SAMPLES, _SAMPLES_TO_GATE = 40, 400
_ROWS_AT_ONCE = 128
_PROMPT_WORDS, _MOST_WORDS = 2, 20
_TEMPERATURES, _SHOWN_PROMPTS = (0.0, 0.5, 0.8, 1.2), 3
_WORD = regex.compile(rf"\s*(?:[{UNSPACED}]|[^\s{UNSPACED}]+)")


def probe(
    model: tf.Module, examples_uri: str, settings: Settings
) -> tuple[dict[str, float], Exhibits]:
    """The figures that join the metrics, and what only the report shows."""
    texts, labels = _some_test_records(examples_uri, _TEST_CHARACTERS[settings.task])
    figures, shown = {}, Exhibits()
    if settings.task == "next-word":
        with ThreadPoolExecutor(1) as pool:  # each is a chain of small steps, which fills one core
            typing = pool.submit(_keystrokes, model, texts, settings)
            copied, shown.samples = _copying(model, examples_uri, settings)
        figures = typing.result() | copied
    try:
        shown.word_map = exhibits.word_map(model)
        if settings.task == "classify":
            shown.mistakes = exhibits.confident_mistakes(model, texts, labels)
            shown.searched_records = len(texts)
    except Exception:  # the report is not worth a run
        logging.exception("The report will lack some exhibits.")
    return figures, shown


def _some_test_records(examples_uri: str, characters: int) -> tuple[list[str], list[str]]:
    """Records lie in the order of their hashes, so the first ones are a random sample."""
    texts, labels = [], []
    for pack in read_packs(examples_uri, "test"):
        for text, label in zip(pack.texts, pack.labels, strict=True):
            texts.append(text)
            labels.append(label)
            if (characters := characters - len(text)) <= 0:
                return texts, labels
    return texts, labels


def _keystrokes(model: tf.Module, texts: Sequence[str], settings: Settings) -> dict[str, float]:
    def suggest(typed: list[str]) -> list[list[str]]:
        words = model.signatures["serving_default"](tf.constant(typed))["words"].numpy()
        return [[word.decode() for word in row] for row in words]

    by_character = settings.text.tokenizer == "character"
    count = _TYPED_WORDS_BY_CHARACTER if by_character else _TYPED_WORDS
    return keystrokes_saved(texts, suggest, count, settings.lowercase)


def _copying(
    model: tf.Module, examples_uri: str, settings: Settings
) -> tuple[dict[str, float], list[Sample]]:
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
    return figures, exhibits.quote_samples(temperatures[:n], prompts[:n], texts[:n])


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
        text_input(settings, "prompt"): prompts,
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
        texts = [*map(as_written, texts)]
    if settings.text.replace:
        texts = [text.decode() for text in clean(tf.constant(texts), settings).numpy()]
    return texts
