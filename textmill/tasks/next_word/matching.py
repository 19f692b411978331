"""Which words the letters typed so far may be the start of, and how likely each then is."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from textmill.schemas.limits import SUGGESTIONS
from textmill.tasks.next_word.code_points import translate
from textmill.tasks.next_word.lexicon import LETTERS, OPENING, OPENING_CODES, OWN_WORDS, Lexicon
from textmill.text.folding import OPTIONAL, fold_table, lower_table, upper_table
from textmill.text.marks import UNKNOWN

_SHORTLIST = 24
_SEEN = 3  # the completions that a typist is taken to read
# How likely a word is to be begun in these ways, beside 1 for its own spelling.
_CAPITALISED, _PLAINLY, _WITH_A_SLIP = 0.05, 0.01, 0.001
_SLIP_TYPED, _SLIP_WORD = 4, 6  # the fewest letters
_APOSTROPHE = ord("'")
_PLACES = np.arange(LETTERS, dtype=np.int32)
_MULTIPLIERS = np.random.default_rng(0).integers(1, 2**36, LETTERS + 1)


class Matches(NamedTuple):
    """The likeliest first."""

    words: tf.Tensor
    letters: tf.Tensor  # as they are to be written
    probabilities: tf.Tensor
    passed_over: tf.Tensor  # whether it was among the best a letter ago


def _ones(flags: tf.Tensor) -> tf.Tensor:
    return tf.cast(flags, tf.float32)


def _length(letters: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(tf.minimum(letters, 1), axis=-1)


def _bare(letters: tf.Tensor) -> tf.Tensor:
    """`text.folding.bare`, for [words, LETTERS]."""
    table = np.where(np.isin(fold_table(), [*map(ord, OPTIONAL)]), 0, fold_table())
    folded = translate(letters, table)
    columns = tf.cumsum(tf.minimum(folded, 1), axis=1, exclusive=True)
    rows = np.arange(letters.shape[0], dtype=np.int32)[:, None].repeat(LETTERS, 1)
    return tf.scatter_nd(tf.stack([rows, columns], axis=2), folded, letters.shape)


def _one_slip(words: tf.Tensor, typed: tf.Tensor) -> tf.Tensor:
    """Whether `typed` starts each word but for a wrong, missing, extra or swapped letter."""
    beyond = typed == 0
    same = (words == typed) | beyond
    ahead = (tf.pad(words[:, 1:], [[0, 0], [0, 1]]) == typed) | beyond
    behind = (tf.pad(words[:, :-1], [[0, 0], [1, 0]]) == typed) | beyond
    # Each place's distance from the first that differs.
    at = _PLACES - tf.argmin(_ones(same), axis=1, output_type=tf.int32)[:, None]
    wrong, missing, extra = same | (at == 0), (at < 0) | ahead, (at <= 0) | behind
    swapped = same | ((at == 0) & ahead) | ((at == 1) & behind)
    return tf.reduce_any(tf.reduce_all(tf.stack([wrong, missing, extra, swapped]), axis=2), axis=0)


class Matcher:
    def __init__(self, lexicon: Lexicon, lowercase: bool) -> None:
        self._lexicon = lexicon
        self._capitalised = 1.0 if lowercase else _CAPITALISED

    def __call__(
        self, probabilities: tf.Tensor, own: tf.Tensor, typed: tf.Tensor, spaced: tf.Tensor
    ) -> Matches:
        """`probabilities` are those of the whole lexicon, and `spaced` is set after a space."""
        lexicon, every, plain = self._lexicon, self._lexicon.every(), _bare(typed[None])[0]
        is_digit = (typed >= ord("0")) & (typed <= ord("9"))
        # A typed apostrophe or hyphen is meant, and another number is no slip.
        last = tf.gather(translate(typed, lower_table()), tf.maximum(_length(typed) - 1, 0))
        forgiving = tf.reduce_all(last != [*map(ord, OPTIONAL)])
        slips = forgiving & (_length(plain) >= _SLIP_TYPED) & ~tf.reduce_any(is_digit)

        begun, near, a_letter_ago = self._search(plain, slips)
        of_words = probabilities * _ones(every.is_word)
        scores = of_words * tf.maximum(begun, _WITH_A_SLIP * near)
        scores, shortlist = tf.math.top_k(scores, _SHORTLIST)
        words = tf.concat([shortlist, lexicon.known + tf.range(OWN_WORDS)], 0)
        spelled = lexicon.spell(words, own)
        letters = _as_typed(spelled, typed)
        likelihoods = _likelihoods(letters, typed, forgiving, slips)
        listed = tf.concat([scores > 0, own[:, -1] == 0], 0)
        capitalised = tf.reduce_any((letters != spelled) & (spelled != _APOSTROPHE), axis=1)
        priors = tf.gather(probabilities, words) * tf.where(capitalised, self._capitalised, 1.0)
        weights = priors * likelihoods * _ones(listed)
        shown = priors >= tf.math.top_k(of_words * a_letter_ago, _SEEN).values[-1]
        passed_over = shown & (likelihoods == 1) & (typed[0] > 0) & ~capitalised

        # An unknown word starts with these letters about as often as a known one does.
        types = tf.reduce_sum(begun[: lexicon.known]) + 0.5
        unknown = probabilities[UNKNOWN] * types / lexicon.known
        others = tf.reduce_sum(probabilities * begun) - tf.reduce_sum(scores)
        total = tf.reduce_sum(weights) + tf.maximum(others, 0.0) + unknown
        ruled_out = every.joins_left & ~every.is_unspaced & spaced
        possible = 1 - tf.reduce_sum(probabilities * _ones(ruled_out))
        total = tf.where(typed[0] > 0, total, possible + probabilities[UNKNOWN] * _ones(spaced))
        return _likeliest(words, letters, weights / tf.maximum(total, 1e-30), passed_over)

    def _search(self, plain: tf.Tensor, slips: tf.Tensor) -> tuple[tf.Tensor, ...]:
        """Whether each word opens with these letters, nearly so, or with all but the last."""
        # In floats, since LiteRT is many times slower with flags and integers.
        opening = _ones(plain[:OPENING, None] % OPENING_CODES)
        words = _ones(tf.convert_to_tensor(self._lexicon.openings))
        counted = _ones(tf.stack([plain[:OPENING], plain[1 : OPENING + 1]]) > 0)
        gaps = tf.math.squared_difference(words, opening)
        begun, a_letter_ago = tf.unstack(tf.nn.relu(1 - counted @ gaps))

        def near() -> tf.Tensor:
            """At most one letter is neither typed in its place nor beside it."""
            padded = tf.pad(opening, [[1, 1], [0, 0]])
            ahead, behind = (
                tf.math.squared_difference(words, n) for n in (padded[2:], padded[:-2])
            )
            missed = counted[:1] @ tf.minimum(gaps * ahead * behind, 1)
            return tf.clip_by_value(2 - missed[0], 0, 1)

        return begun, tf.cond(slips, near, lambda: begun), a_letter_ago


def _as_typed(letters: tf.Tensor, typed: tf.Tensor) -> tf.Tensor:
    """The words with the typist's own capitals and kind of apostrophe."""
    lower = translate(typed, lower_table())
    # A name such as `iPhone` keeps its own case.
    all_lower = tf.reduce_all(letters == translate(letters, lower_table()), 1, keepdims=True)
    may_stay = ((_PLACES == 0) & all_lower) | (letters == _APOSTROPHE)
    written = tf.where(may_stay & (letters == lower), typed, letters)
    capitals = tf.reduce_sum(_ones((typed != lower) & (lower != _APOSTROPHE)))
    all_upper = (capitals > 1) & tf.reduce_all(typed == translate(typed, upper_table()))
    shouted = all_upper & ~_starts_with(written, typed)
    return tf.where(shouted[:, None], translate(written, upper_table()), written)


def _starts_with(words: tf.Tensor, typed: tf.Tensor) -> tf.Tensor:
    return tf.reduce_all((words == typed) | (typed == 0), axis=1)


def _likelihoods(
    letters: tf.Tensor, typed: tf.Tensor, forgiving: tf.Tensor, slips: tf.Tensor
) -> tf.Tensor:
    """The chance of `typed`, if each word is the one."""
    plain, words = tf.split(_bare(tf.concat([typed[None], letters], 0)), [1, letters.shape[0]])
    nearly = _one_slip(words, plain) & slips & (_length(words) >= _SLIP_WORD)
    chances = tf.where(
        _starts_with(words, plain) & forgiving, _PLAINLY, _WITH_A_SLIP * _ones(nearly)
    )
    return tf.where(_starts_with(letters, typed), 1.0, chances)


def merged(letters: tf.Tensor, probabilities: tf.Tensor) -> tf.Tensor:
    """Of words that are written alike, the likeliest gets the probability of them all."""
    hashes = tf.reduce_sum(tf.cast(letters, tf.int64) * _MULTIPLIERS[: letters.shape[1]], axis=1)
    alike = _ones(hashes[:, None] == hashes) * probabilities
    leads = tf.argmax(alike, axis=1, output_type=tf.int32) == tf.range(letters.shape[0])
    return tf.reduce_sum(alike, axis=1) * _ones(leads)


def _likeliest(
    words: tf.Tensor, letters: tf.Tensor, probabilities: tf.Tensor, passed_over: tf.Tensor
) -> Matches:
    best, places = tf.math.top_k(merged(letters, probabilities), SUGGESTIONS)
    words, letters, passed_over = (tf.gather(one, places) for one in (words, letters, passed_over))
    return Matches(words, letters, tf.minimum(best, 1.0), passed_over)
