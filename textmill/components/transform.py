"""Transform: the vocabulary, from the training split alone, and the n-gram tensors."""

import tensorflow as tf
import tensorflow_transform as tft
from tfx.components import Transform
from tfx.proto import transform_pb2
from tfx.types import BaseChannel

from textmill.models.network import network_class
from textmill.schemas import features
from textmill.schemas.settings import Settings
from textmill.text import ragged
from textmill.text.marks import ATTACHED, MASKED, RESERVED, UNKNOWN
from textmill.text.tokenization import shorten, tokenize
from textmill.text.tracing import traced_once
from textmill.text.vocabulary import Vocabulary
from textmill.workarounds.tft_vocabulary import escape_line_breaks, read_vocabulary_file

_VOCABULARY, _COUNTS, _ATTACHED_COUNTS = "vocabulary", "counts", "attached_counts"


def transform(examples: BaseChannel, schema: BaseChannel, settings: Settings) -> Transform:
    return Transform(
        examples=examples,
        schema=schema,
        preprocessing_fn=f"{__name__}.preprocessing_fn",
        custom_config=settings.model_dump(mode="json"),
        # The test split is scored as raw text, by the exported model.
        splits_config=transform_pb2.SplitsConfig(
            analyze=["train"], transform=["train", "validation"]
        ),
        disable_statistics=True,
        disable_analyzer_cache=True,
    )


@tf.autograph.experimental.do_not_convert
def preprocessing_fn(inputs: dict[str, tf.RaggedTensor], custom_config: dict) -> dict:
    """Each input and output is [packs, (values)]."""
    settings, packs = Settings.model_validate(custom_config), inputs[features.TEXT]
    by_record = network_class(settings).features(
        packs.values, settings, lambda texts: _token_ids(texts, settings)
    )
    return {
        **{name: inputs[name] for name in (features.KEY, features.LABEL)},
        **{name: ragged.merge(packs, tf.cast(rows, tf.int64)) for name, rows in by_record.items()},
        features.COUNTS: packs.with_values(by_record[features.IDS].row_lengths()),
    }


@traced_once
def _tokens(texts: tf.Tensor, settings: Settings) -> tf.RaggedTensor:
    return ragged.on_all_cores(
        lambda some: shorten(tokenize(some, settings), settings), texts, tf.string
    )


def _token_ids(texts: tf.Tensor, settings: Settings) -> tf.RaggedTensor:
    tokens = _tokens(texts, settings)
    distinct, positions, counts = tf.unique_with_counts(tokens.values, tf.int64)
    distinct = escape_line_breaks(distinct)
    limits = {
        "top_k": settings.text.vocabulary_size,
        "frequency_threshold": settings.text.min_count,
    }
    vocabulary = _gather(distinct, counts, _VOCABULARY, **limits)
    if settings.text.morphemes:
        morphemes = tf.strings.split(texts, " ").values
        marked = tf.boolean_mask(morphemes, tf.strings.substr(morphemes, 0, 1) == ATTACHED)
        attached, _, times = tf.unique_with_counts(tokenize(marked, settings).values, tf.int64)
        _gather(attached, times, _ATTACHED_COUNTS, store_frequency=True)
        _gather(distinct, counts, _COUNTS, store_frequency=True, **limits)
    ranks = tft.apply_vocabulary(distinct, vocabulary, default_value=UNKNOWN - RESERVED)
    return tokens.with_values(tf.gather(ranks + RESERVED, positions))


def _gather(tokens: tf.Tensor, counts: tf.Tensor, name: str, **options: int) -> tf.Tensor:
    """Without weights, tft would make a Beam element of every occurrence."""
    unmasked = tf.where(tokens != MASKED)[:, 0]
    tokens, counts = tf.gather(tokens, unmasked), tf.gather(counts, unmasked)
    return tft.vocabulary(tokens, weights=counts, vocab_filename=name, **options)


def read_vocabulary(transform_graph: str, settings: Settings) -> Vocabulary:
    def read(name: str) -> list[str]:
        path = tft.TFTransformOutput(transform_graph).vocabulary_file_by_name(name)
        return (
            read_vocabulary_file(path) if path else []
        )  # a network of hashed features asks for none

    def counts(name: str) -> dict[str, int]:
        return {token: int(n) for n, token in (line.split(" ", 1) for line in read(name))}

    attached = []
    if settings.text.morphemes:
        times_attached = counts(_ATTACHED_COUNTS)
        attached = [t for t, n in counts(_COUNTS).items() if times_attached.get(t, 0) > n / 2]
    return Vocabulary(read(_VOCABULARY), settings.tokenizer, attached)
