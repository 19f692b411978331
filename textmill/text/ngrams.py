"""The n-gram tensors that networks read, from token ids or text."""

import tensorflow as tf

from textmill.schemas.settings import Settings
from textmill.text import ragged
from textmill.text.marks import BOUNDARY, PADDING
from textmill.text.tokenization import clean, shorten, split
from textmill.text.tracing import traced_once

BUCKETS = 2**24
_WORD_ORDER = 3
_CHARACTER_ORDER = 4
# All of a text this short gets character n-grams, and ever less of it up to twice the length.
# There words say as much, at a tenth the cost.
_SHORT = 300
_MULTIPLIER = 1_000_003
_PRIME = 2**40 - 87  # times the multiplier, it stays inside int64


def _column(rows: tf.RaggedTensor, value: int) -> tf.RaggedTensor:
    count = rows.nrows()
    return ragged.cut(tf.fill([count], tf.constant(value, rows.dtype)), tf.range(count + 1))


def after_boundary(ids: tf.RaggedTensor) -> tf.RaggedTensor:
    """A record as a next-word model reads it."""
    return ragged.join(_column(ids, BOUNDARY), ids)


def before_boundary(ids: tf.RaggedTensor) -> tf.RaggedTensor:
    """What a next-word model must predict at each position of `after_boundary(ids)`."""
    return ragged.join(ids, _column(ids, BOUNDARY))


def at_least_one(ids: tf.RaggedTensor) -> tf.RaggedTensor:
    """A record as a classifier reads it. One with no tokens is a boundary alone."""
    return ragged.join(ids, ragged.keep(_column(ids, BOUNDARY), ids.row_lengths() == 0))


def windows_ending_at(ids: tf.RaggedTensor, ends: tf.Tensor, width: int) -> tf.Tensor:
    """For each index into the flat ids, the row's last `width` ids up to it, padded in front."""
    positions = ends[:, None] + tf.range(1 - width, 1, dtype=tf.int64)  # [ends, width]
    starts = tf.gather(ids.row_starts(), tf.gather(ids.value_rowids(), ends))
    found = tf.gather(ids.flat_values, tf.maximum(positions, 0))
    return tf.where(positions >= starts[:, None], found, tf.constant(PADDING, ids.dtype))


def prefix_windows(inputs: tf.RaggedTensor, width: int) -> tf.Tensor:
    """Every prefix of every row: [tokens, width]."""
    return windows_ending_at(inputs, tf.range(tf.size(inputs, out_type=tf.int64)), width)


def _hash_runs(items: tf.RaggedTensor, order: int) -> tf.RaggedTensor:
    """The distinct buckets of each row's runs of 1 to `order` items."""
    values, rows, count = items.values, items.value_rowids(), tf.size(items.values)
    hashes, found = tf.zeros_like(values), []
    for extra in range(order):
        last, last_rows = (tf.pad(flat + 1, [[0, extra]])[extra:] for flat in (values, rows))
        # A run that would leave its row stays the shorter one, and is dropped as a repeat.
        hashes = tf.where(last_rows == rows + 1, (hashes + last) * _MULTIPLIER % _PRIME, hashes)
        found.append(rows * BUCKETS + (hashes & (BUCKETS - 1)))
    distinct, _ = tf.unique(tf.reshape(tf.stack(found, axis=1), [count * order]))
    # They are in order by row, though not inside one, and that is all this search needs.
    return ragged.of_positions(
        distinct & (BUCKETS - 1), distinct, tf.range(items.nrows() + 1) * BUCKETS
    )


@traced_once
def hashed_ngrams(text: tf.Tensor, settings: Settings) -> tf.RaggedTensor:
    """The buckets of each text's distinct word and character n-grams: [texts, (buckets)]."""
    return ragged.on_all_cores(lambda some: _hash_texts(some, settings), text, tf.int64)


def _hash_texts(text: tf.Tensor, settings: Settings) -> tf.RaggedTensor:
    cleaned = clean(text, settings)
    tokens = shorten(split(cleaned, settings.tokenizer), settings)
    words = tokens.with_values(tf.strings.to_hash_bucket_fast(tokens.values, _PRIME))
    spaced = " " + tf.strings.strip(cleaned) + " "
    room = tf.maximum(2 * _SHORT - tf.strings.length(spaced, "UTF8_CHAR"), 0)
    opening = tf.strings.substr(spaced, tf.zeros_like(room), room, unit="UTF8_CHAR")
    characters = tf.strings.unicode_decode(opening, "UTF-8")
    return ragged.join(
        _hash_runs(words, _WORD_ORDER), _hash_runs(tf.cast(characters, tf.int64), _CHARACTER_ORDER)
    )
