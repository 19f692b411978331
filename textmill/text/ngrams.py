"""The n-gram tensors that networks read, from token ids or text."""

from functools import reduce
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from textmill.schemas.settings import Settings
from textmill.text import ragged
from textmill.text.marks import BOUNDARY, PADDING
from textmill.text.tokenization import apply, clean, shorten, split
from textmill.text.tracing import traced_once
from textmill.text.words import ODD_SPACE

BUCKETS = 2**24
WORD_BUCKETS = BUCKETS // 2
"""The first so many are for words. The rest are for what is made of a text's opening."""
_WORD_ORDER = 3
_CHARACTER_ORDER = 4  # and the length of a stem
_NEAR = 4  # words
# All of a text this short gets character n-grams and pairs, and ever less of it up to twice the
# length. There words say as much, at a tenth the cost.
_SHORT = 300
OPENING_CHARACTERS = 2 * _SHORT
OPENING_RULES = ((rf"\n|{ODD_SPACE}", " "),)
WORD_BYTES = 32
"""Words that agree so far count as one."""
_WORD_MULTIPLIERS = np.array(
    [259740031, 174301817, 201326611, 143980541, 238609309, 187904819, 222822401, 161061277]
)
_MULTIPLIER = 1_000_003
_PRIME = 2**40 - 87  # times the multiplier, it stays inside int64


def after_boundary(ids: tf.RaggedTensor) -> tf.RaggedTensor:
    """A record as a next-word model reads it."""
    return ragged.join(ragged.column(ids, BOUNDARY), ids)


def before_boundary(ids: tf.RaggedTensor) -> tf.RaggedTensor:
    """What a next-word model must predict at each position of `after_boundary(ids)`."""
    return ragged.join(ids, ragged.column(ids, BOUNDARY))


def at_least_one(ids: tf.RaggedTensor) -> tf.RaggedTensor:
    """A record as a classifier reads it. One with no tokens is a boundary alone."""
    return ragged.join(ids, ragged.keep(ragged.column(ids, BOUNDARY), ids.row_lengths() == 0))


def windows_ending_at(ids: tf.RaggedTensor, ends: tf.Tensor, width: int) -> tf.Tensor:
    """For each index into the flat ids, the row's last `width` ids up to it, padded in front."""
    positions = ends[:, None] + tf.range(1 - width, 1, dtype=tf.int64)  # [ends, width]
    starts = tf.gather(ids.row_starts(), tf.gather(ids.value_rowids(), ends))
    found = tf.gather(ids.flat_values, tf.maximum(positions, 0))
    return tf.where(positions >= starts[:, None], found, tf.constant(PADDING, ids.dtype))


def prefix_windows(inputs: tf.RaggedTensor, width: int) -> tf.Tensor:
    """Every prefix of every row: [tokens, width]."""
    return windows_ending_at(inputs, tf.range(tf.size(inputs, out_type=tf.int64)), width)


class Items(NamedTuple):
    """Some texts' words or characters, end to end. Unlike ragged tensors, these suit LiteRT."""

    values: tf.Tensor
    rows: tf.Tensor


def _ahead(items: Items, steps: int) -> tuple[tf.Tensor, tf.Tensor]:
    """For each item, one more than that so many places on, and whether it is in the same row."""
    values, their_rows = (tf.pad(flat + 1, [[0, steps]])[steps:] for flat in items)
    return values, their_rows == items.rows + 1


def _distinct(items: Items, hashes: list[tf.Tensor]) -> tf.Tensor:
    """Each row's distinct buckets, plus `BUCKETS` times the row. An item has several hashes."""
    buckets = items.rows[:, None] * BUCKETS + tf.stack(hashes, 1) % WORD_BUCKETS
    return tf.unique(tf.reshape(buckets, [-1]))[0]


def _runs(items: Items, order: int) -> list[tf.Tensor]:
    """The hashes of the runs of 1 to `order` items that start at each item."""
    hashes = [items.values * 0]
    for steps in range(order):
        last, in_row = _ahead(items, steps)
        # A run that would leave its row stays the shorter one, and is dropped as a repeat.
        hashes.append(tf.where(in_row, (hashes[-1] + last) * _MULTIPLIER % _PRIME, hashes[-1]))
    return hashes[1:]


def word_buckets(words: Items) -> tf.Tensor:
    """Each word is its `WORD_BYTES` of UTF-8, read as a row of int32."""
    hashes = tf.reduce_sum(tf.cast(words.values, tf.int64) * _WORD_MULTIPLIERS, 1) % _PRIME
    return _distinct(words, _runs(Items(hashes, words.rows), _WORD_ORDER))


def opening_length(characters: tf.Tensor) -> tf.Tensor:
    return tf.minimum(characters, tf.maximum(OPENING_CHARACTERS - characters, 0))


def opening_buckets(characters: Items) -> list[tf.Tensor]:
    """Of runs of characters, and of pairs of stems. Each text starts with a space."""
    runs = _runs(characters, _CHARACTER_ORDER)
    is_letter = [_ahead(characters, steps)[0] != ord(" ") + 1 for steps in range(len(runs))]
    # The longest runs stay inside a word, or they would outnumber those that mean something.
    longest = tf.where(is_letter[1] & is_letter[2], runs[-1], runs[-2])

    stems, in_word = runs[0], is_letter[0]
    for run, goes_on in zip(runs[1:], is_letter[1:], strict=True):
        stems = tf.where(in_word := in_word & goes_on, run, stems)
    starts = tf.where(~is_letter[0][:-1] & is_letter[0][1:])[:, 0] + 1
    stems = tf.gather(stems, starts) % (2**31 - 1)
    pairs = _near_pairs(Items(stems * stems % _PRIME, tf.gather(characters.rows, starts)))
    return [some + WORD_BUCKETS for some in (_distinct(characters, [*runs[:-1], longest]), pairs)]


def _near_pairs(stems: Items) -> tf.Tensor:
    """In either order: `card lost`, `lost my cards`. So a stem's hash must not be linear."""
    neighbours = (_ahead(stems, steps) for steps in range(1, _NEAR + 1))
    pairs = [tf.where(in_row, stems.values + other, stems.values) for other, in_row in neighbours]
    return _distinct(stems, pairs)


@traced_once
def hashed_ngrams(text: tf.Tensor, settings: Settings) -> tf.RaggedTensor:
    """The buckets of each text's n-grams and pairs of stems: [texts, (buckets)]."""
    return ragged.on_all_cores(lambda some: _hash_texts(some, settings), text, tf.int64)


def _hash_texts(text: tf.Tensor, settings: Settings) -> tf.RaggedTensor:
    cleaned = clean(text, settings)
    words = shorten(split(cleaned, settings.tokenizer), settings)
    packed = tf.io.decode_raw(words.values, tf.int32, fixed_length=WORD_BYTES)
    spaced = " " + tf.strings.strip(cleaned) + " "
    length = opening_length(tf.strings.length(spaced, "UTF8_CHAR"))
    opening = tf.strings.substr(spaced, tf.zeros_like(length), length, unit="UTF8_CHAR")
    characters = tf.strings.unicode_decode(apply(OPENING_RULES, opening), "UTF-8")
    found = (
        word_buckets(Items(packed, words.value_rowids())),
        *opening_buckets(Items(tf.cast(characters.values, tf.int64), characters.value_rowids())),
    )
    # They are in order by row, though not inside one, and that is all this search needs.
    bounds = tf.range(words.nrows() + 1) * BUCKETS
    return reduce(ragged.join, (ragged.of_positions(b & (BUCKETS - 1), b, bounds) for b in found))
