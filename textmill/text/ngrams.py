"""The n-gram tensors that networks read, from token ids or text."""

import tensorflow as tf

from textmill.schemas.settings import Settings
from textmill.text.marks import BOUNDARY, PADDING
from textmill.text.tokenizer import SPLITTERS, clean, shorten

BUCKETS = 2**24
_WORD_ORDER = 3
_CHARACTER_ORDER = 4
# Character n-grams matter in short texts. Past this length words say as much, at a tenth the cost.
_CHARACTERS = 200
_MULTIPLIER = 1_000_003
_PRIME = 2**40 - 87  # times the multiplier, it stays inside int64


def _column(rows: tf.RaggedTensor, value: int) -> tf.RaggedTensor:
    column = tf.fill([rows.nrows(), 1], tf.constant(value, rows.dtype))
    return tf.RaggedTensor.from_tensor(column)


def after_boundary(ids: tf.RaggedTensor) -> tf.RaggedTensor:
    """A record as a next-word model reads it."""
    return tf.concat([_column(ids, BOUNDARY), ids], axis=1)


def before_boundary(ids: tf.RaggedTensor) -> tf.RaggedTensor:
    """What a next-word model must predict at each position of `after_boundary(ids)`."""
    return tf.concat([ids, _column(ids, BOUNDARY)], axis=1)


def at_least_one(ids: tf.RaggedTensor) -> tf.RaggedTensor:
    """A record as a classifier reads it. One with no tokens is a boundary alone."""
    empty = tf.cast(ids.row_lengths() == 0, tf.int64)
    filler = tf.fill([tf.reduce_sum(empty)], tf.constant(BOUNDARY, ids.dtype))
    return tf.concat([ids, tf.RaggedTensor.from_row_lengths(filler, empty)], axis=1)


def windows_ending_at(ids: tf.RaggedTensor, ends: tf.Tensor, width: int) -> tf.Tensor:
    """For each index into the flat ids, the row's last `width` ids up to it, padded in front."""
    positions = ends[:, None] + tf.range(1 - width, 1, dtype=tf.int64)  # [ends, width]
    starts = tf.gather(ids.row_starts(), tf.gather(ids.value_rowids(), ends))
    found = tf.gather(ids.flat_values, tf.maximum(positions, 0))
    return tf.where(positions >= starts[:, None], found, tf.constant(PADDING, ids.dtype))


def prefix_windows(inputs: tf.RaggedTensor, width: int) -> tf.Tensor:
    """Every prefix of every row: [tokens, width]."""
    return windows_ending_at(inputs, tf.range(tf.size(inputs, out_type=tf.int64)), width)


def _hash_runs(items: tf.RaggedTensor, order: int) -> list[tf.RaggedTensor]:
    """The bucket of each run of 1 to `order` items inside a row."""
    values, rows = items.values, items.value_rowids()
    hashes, found = tf.zeros_like(values), []
    for extra in range(order):
        count = tf.maximum(tf.size(values) - extra, 0)
        hashes = (hashes[:count] + values[extra:] + 1) * _MULTIPLIER % _PRIME
        buckets = tf.boolean_mask(hashes % BUCKETS, rows[:count] == rows[extra:])
        lengths = tf.maximum(items.row_lengths() - extra, 0)
        found.append(tf.RaggedTensor.from_row_lengths(buckets, lengths, validate=False))
    return found


def hashed_ngrams(text: tf.Tensor, settings: Settings) -> tf.RaggedTensor:
    """The distinct word and character n-grams of each text: [texts, (buckets)]."""
    cleaned = clean(text, settings)
    tokens = shorten(SPLITTERS[settings.text.tokenizer](cleaned), settings)
    words = tokens.with_values(tf.strings.to_hash_bucket_fast(tokens.values, _PRIME))
    opening = tf.strings.substr(" " + cleaned + " ", 0, _CHARACTERS, unit="UTF8_CHAR")
    characters = tf.cast(tf.strings.unicode_decode(opening, "UTF-8"), tf.int64)
    runs = tf.concat(_hash_runs(words, _WORD_ORDER) + _hash_runs(characters, _CHARACTER_ORDER), 1)
    distinct, _ = tf.unique(runs.value_rowids() * BUCKETS + runs.values)
    return tf.RaggedTensor.from_value_rowids(
        distinct % BUCKETS, distinct // BUCKETS, runs.nrows(), validate=False
    )
