"""Transform: the vocabulary, from the training split alone, and the n-gram tensors."""

import tensorflow as tf
import tensorflow_transform as tft
from tfx.components import Transform
from tfx.proto import transform_pb2
from tfx.types import BaseChannel

from textmill.schemas import features
from textmill.schemas.settings import Settings
from textmill.text import ngrams
from textmill.text.marks import ATTACHED, MASKED, RESERVED, UNKNOWN
from textmill.text.tokenizer import shorten, tokenize
from textmill.text.vocabulary import Vocabulary

_VOCABULARY, _ATTACHED = "vocabulary", "attached"
_FORMAT = "tfrecord_gzip"  # the text format drops tokens that hold a line break
_STAND_IN = "49d0cd50-04bb-48c0-bc6f-5b575dce351a"  # what tft writes in an empty vocabulary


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

    def by_pack(records: tf.RaggedTensor) -> tf.RaggedTensor:
        return packs.with_values(tf.cast(records, tf.int64)).merge_dims(1, -1)

    outputs = {name: inputs[name] for name in (features.KEY, features.LABEL)}
    if settings.network == "ngrams":
        ids = ngrams.hashed_ngrams(packs.values, settings)
    elif settings.task == "classify":
        ids = ngrams.at_least_one(_token_ids(packs.values, settings))
    else:
        # Laid end to end, a record's targets shifted by one are its inputs.
        words = _token_ids(packs.values, settings)
        ids = ngrams.before_boundary(words)
        if settings.model.bidirectional:
            windows = ngrams.prefix_windows(ngrams.after_boundary(words), settings.model.context)
            outputs[features.PREFIXES] = by_pack(ids.with_values(windows))
    counts = packs.with_values(ids.row_lengths())
    return outputs | {features.IDS: by_pack(ids), features.COUNTS: counts}


def _token_ids(texts: tf.Tensor, settings: Settings) -> tf.RaggedTensor:
    tokens = shorten(tokenize(texts, settings), settings)
    text = settings.text
    vocabulary = _count(tokens, _VOCABULARY, text.vocabulary_size, text.min_count)
    if text.morphemes:
        morphemes = tf.strings.split(texts, " ").values
        marked = tf.boolean_mask(morphemes, tf.strings.substr(morphemes, 0, 1) == ATTACHED)
        _count(tokenize(marked, settings), _ATTACHED)
    ranks = tft.apply_vocabulary(
        tokens.values, vocabulary, default_value=UNKNOWN - RESERVED, file_format=_FORMAT
    )
    return tokens.with_values(ranks + RESERVED)


def _count(
    tokens: tf.RaggedTensor, name: str, most: int | None = None, min_count: int | None = None
) -> tf.Tensor:
    return tft.vocabulary(
        tf.boolean_mask(tokens.values, tokens.values != MASKED),
        top_k=most,
        frequency_threshold=min_count,
        vocab_filename=name,
        store_frequency=True,
        file_format=_FORMAT,
    )


def read_vocabulary(transform_graph: str, settings: Settings) -> Vocabulary:
    def counts(name: str) -> dict[str, int]:
        path = tft.TFTransformOutput(transform_graph).vocabulary_file_by_name(name)
        lines = tf.data.TFRecordDataset([path] if path else tf.constant([], tf.string), "GZIP")
        pairs = (line.decode().split(" ", 1) for many in lines.batch(10_000) for line in many.numpy())
        return {token: int(count) for count, token in pairs if token != _STAND_IN}

    tokens = counts(_VOCABULARY)
    attached = [token for token, n in counts(_ATTACHED).items() if 2 * n > tokens.get(token, 0)]
    return Vocabulary(list(tokens), settings.text.tokenizer, attached)
