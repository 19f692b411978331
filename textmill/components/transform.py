"""Transform: the vocabulary, from the training split alone, and the n-gram tensors."""

import io

import apache_beam as beam
import numpy as np
import tensorflow as tf
import tensorflow_transform as tft
from tensorflow_transform.beam.experimental import PTransformAnalyzer
from tfx.components import Transform
from tfx.proto import transform_pb2
from tfx.types import BaseChannel

from textmill.corpus.splitting import ALWAYS_TRAINS
from textmill.models.network import network_class
from textmill.schemas import features
from textmill.schemas.settings import Settings, TextSettings
from textmill.text import ragged
from textmill.text.marks import ATTACHED, RESERVED, UNKNOWN
from textmill.text.ngram_counts import NgramCounts, SharedNgrams
from textmill.text.tokenization import shorten, tokenize
from textmill.text.tracing import traced_once
from textmill.text.vocabulary import Vocabulary
from textmill.text.word_counts import CommonWords, TokenBatch
from textmill.workarounds.tft_vocabulary import escape_line_breaks, read_vocabulary_file

_VOCABULARY, _COUNTS, _ATTACHED_COUNTS = "vocabulary", "counts", "attached_counts"
_NGRAMS = "ngrams"
_LAST_LINE = ATTACHED.encode()  # no token: TensorFlow cannot make a table of an empty file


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
    keys, records = inputs[features.KEY].values, inputs[features.RECORD].values
    kind = network_class(settings)
    by_record = kind.features(
        packs.values, settings, lambda texts: _token_ids(texts, records, records == keys, settings)
    )
    # The mixture is fitted on the validation text, whose unknown words have no ids.
    raw = {*kind.raw_features, *[features.TEXT] * settings.has_mixture}
    return {
        **{name: inputs[name] for name in sorted(raw)},
        **{name: ragged.merge(packs, tf.cast(rows, tf.int64)) for name, rows in by_record.items()},
        features.COUNTS: packs.with_values(by_record[features.IDS].row_lengths()),
    }


@traced_once
def _tokens(texts: tf.Tensor, settings: Settings) -> tf.RaggedTensor:
    return ragged.on_all_cores(
        lambda some: shorten(tokenize(some, settings), settings), texts, tf.string
    )


def _token_ids(
    texts: tf.Tensor, records: tf.Tensor, uncut: tf.Tensor, settings: Settings
) -> tf.RaggedTensor:
    tokens = _tokens(texts, settings)
    distinct, positions, counts = tf.unique_with_counts(tokens.values, tf.int64)
    distinct = escape_line_breaks(distinct)
    files = 2 if settings.has_mixture else 1
    vocabulary, *_ = tft.experimental.ptransform_analyzer(
        TokenBatch(distinct, positions, tokens.row_splits, records, uncut),
        _WriteCounts(settings.text, settings.has_mixture),
        output_dtypes=[tf.string] * files,
        output_shapes=[[]] * files,
        output_asset_default_values=[_LAST_LINE] * files,
    )
    if settings.text.morphemes:
        morphemes = tf.strings.split(texts, " ").values
        marked = tf.boolean_mask(morphemes, tf.strings.substr(morphemes, 0, 1) == ATTACHED)
        attached, _, times = tf.unique_with_counts(tokenize(marked, settings).values, tf.int64)
        _count(attached, times, _ATTACHED_COUNTS)
        _count(distinct, counts, _COUNTS)
    ranks = tft.apply_vocabulary(distinct, vocabulary, default_value=UNKNOWN - RESERVED)
    return tokens.with_values(tf.gather(ranks + RESERVED, positions))


class _WriteCounts(PTransformAnalyzer):
    """The vocabulary and, for the mixture, the n-grams. One pass of the tokenizer serves both."""

    def __init__(self, settings: TextSettings, with_ngrams: bool) -> None:
        super().__init__()
        self._settings, self._with_ngrams = settings, with_ngrams

    def expand(self, batches: beam.PCollection) -> tuple[beam.PCollection, ...]:
        words = batches | CommonWords(self._settings, ALWAYS_TRAINS)
        vocabulary = words | beam.Map(_write_lines, f"{self.base_temp_dir}/{_VOCABULARY}")
        if not self._with_ngrams:
            return (vocabulary,)
        ngrams = batches | SharedNgrams(words, self._settings, ALWAYS_TRAINS)
        return vocabulary, ngrams | beam.Map(_write_arrays, f"{self.base_temp_dir}/{_NGRAMS}")


def _write_arrays(arrays: NgramCounts, path: str) -> np.ndarray:
    np.savez(content := io.BytesIO(), *arrays)
    tf.io.write_file(path, content.getvalue())
    return np.array(path)


def _write_lines(words: list[bytes], path: str) -> np.ndarray:
    tf.io.write_file(path, b"\n".join([*words, _LAST_LINE, b""]))
    return np.array(path)


def _count(tokens: tf.Tensor, counts: tf.Tensor, name: str) -> None:
    """Without weights, tft would make a Beam element of every occurrence."""
    tft.vocabulary(tokens, weights=counts, vocab_filename=name, store_frequency=True)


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
    return Vocabulary(read(_VOCABULARY)[:-1], settings.tokenizer, attached)


def read_ngrams(transform_graph: str) -> NgramCounts | None:
    path = tft.TFTransformOutput(transform_graph).vocabulary_file_by_name(_NGRAMS)
    if not path:
        return None
    return NgramCounts(*np.load(io.BytesIO(tf.io.read_file(path).numpy())).values())
