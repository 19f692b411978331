"""The n-gram tensors that networks read, from token ids or text."""

import tensorflow as tf

from textmill.schemas.settings import Settings
from textmill.text import ragged
from textmill.text.marks import BOUNDARY, PADDING
from textmill.text.tokenization import clean, shorten, split, split_on_spaces
from textmill.text.tracing import traced_once
from textmill.text.words import ODD_SPACE

BUCKETS = 2**24
WORD_BUCKETS = BUCKETS // 2
"""The first so many are for words. The rest are for what is made of a text's opening."""
_WORD_ORDER = 3
_CHARACTER_ORDER = 4
_STEM = 4  # characters
_NEAR = 4  # words
# All of a text this short gets character n-grams and pairs, and ever less of it up to twice the
# length. There words say as much, at a tenth the cost.
_SHORT = 300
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


def _ahead(items: tf.RaggedTensor, steps: int) -> tuple[tf.Tensor, tf.Tensor]:
    """For each item, the one so many places on, and whether that is in the same row."""
    rows = items.value_rowids()
    values, their_rows = (tf.pad(flat + 1, [[0, steps]])[steps:] for flat in (items.values, rows))
    return values, their_rows == rows + 1


def _distinct(items: tf.RaggedTensor, hashes: list[tf.Tensor]) -> tf.RaggedTensor:
    """Each row's distinct buckets, from several hashes for each of its items."""
    buckets = items.value_rowids()[:, None] * BUCKETS + (tf.stack(hashes, 1) & (WORD_BUCKETS - 1))
    distinct, _ = tf.unique(tf.reshape(buckets, [-1]))
    # They are in order by row, though not inside one, and that is all this search needs.
    return ragged.of_positions(
        distinct & (BUCKETS - 1), distinct, tf.range(items.nrows() + 1) * BUCKETS
    )


def _runs(items: tf.RaggedTensor, order: int) -> list[tf.Tensor]:
    """The hashes of the runs of 1 to `order` items that start at each item."""
    hashes = [tf.zeros_like(items.values)]
    for steps in range(order):
        last, in_row = _ahead(items, steps)
        # A run that would leave its row stays the shorter one, and is dropped as a repeat.
        hashes.append(tf.where(in_row, (hashes[-1] + last) * _MULTIPLIER % _PRIME, hashes[-1]))
    return hashes[1:]


def _hashed(words: tf.RaggedTensor) -> tf.RaggedTensor:
    return words.with_values(tf.strings.to_hash_bucket_fast(words.values, _PRIME))


def _character_ngrams(text: tf.Tensor) -> tf.RaggedTensor:
    """The longest runs stay inside a word, or they would outnumber those that mean something."""
    characters = tf.cast(tf.strings.unicode_decode(text, "UTF-8"), tf.int64)
    *shorter, longest = _runs(characters, _CHARACTER_ORDER)
    inner = [_ahead(characters, steps)[0] - 1 for steps in range(1, _CHARACTER_ORDER - 1)]
    in_a_word = tf.reduce_all(tf.stack(inner) != ord(" "), axis=0)
    return _distinct(characters, [*shorter, tf.where(in_a_word, longest, shorter[-1])])


def _stem_pairs(text: tf.Tensor) -> tf.RaggedTensor:
    """Of words that stand near each other, in either order: `card lost`, `lost my cards`."""
    words = split_on_spaces(text)
    stems = _hashed(words.with_values(tf.strings.substr(words.values, 0, _STEM, unit="UTF8_CHAR")))
    neighbours = (_ahead(stems, steps) for steps in range(1, _NEAR + 1))
    return _distinct(stems, [stems.values + tf.where(ok, other, 0) for other, ok in neighbours])


@traced_once
def hashed_ngrams(text: tf.Tensor, settings: Settings) -> tf.RaggedTensor:
    """The buckets of each text's n-grams and pairs of stems: [texts, (buckets)]."""
    return ragged.on_all_cores(lambda some: _hash_texts(some, settings), text, tf.int64)


def _hash_texts(text: tf.Tensor, settings: Settings) -> tf.RaggedTensor:
    cleaned = clean(text, settings)
    words = _hashed(shorten(split(cleaned, settings.tokenizer), settings))
    spaced = " " + tf.strings.strip(cleaned) + " "
    room = tf.maximum(2 * _SHORT - tf.strings.length(spaced, "UTF8_CHAR"), 0)
    opening = tf.strings.substr(spaced, tf.zeros_like(room), room, unit="UTF8_CHAR")
    opening = tf.strings.regex_replace(opening, rf"\n|{ODD_SPACE}", " ")
    of_opening = ragged.join(_character_ngrams(opening), _stem_pairs(opening))
    of_opening = of_opening.with_values(of_opening.values + WORD_BUCKETS)
    return ragged.join(_distinct(words, _runs(words, _WORD_ORDER)), of_opening)
