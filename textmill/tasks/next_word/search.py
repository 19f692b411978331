"""One key's completions, as a function of numbers with fixed shapes, which converts to LiteRT."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from textmill.models.network import State
from textmill.models.networks.language_model import LanguageModel
from textmill.schemas.limits import SUGGESTIONS
from textmill.tasks.next_word.lexicon import LETTERS, OWN_WORDS, Lexicon
from textmill.tasks.next_word.matching import Matcher, Matches, merged
from textmill.tasks.next_word.mixture import HISTORY_TOKENS, Mixture, Votes
from textmill.tasks.next_word.reading import Reader
from textmill.text.marks import UNKNOWN
from textmill.text.ngram_counts import CONTEXT_TOKENS

_PHRASES = 3  # the likeliest words that are tried as the start of one
_LIKELY = 0.42  # the least probability of a phrase
_LIKELY_AGAIN = 0.7  # and of one whose first word was passed over
_PASSED_OVER = 0.1  # what such a word is then worth, unless it is the likeliest
_FOLLOWERS, _LIKELY_FINISHED = 3, 0.6  # what is offered after a word that may be finished
_STEPS = np.arange(CONTEXT_TOKENS, dtype=np.int32)


class Key(NamedTuple):
    history: tf.Tensor
    own: tf.Tensor  # the letters of the text's own words
    typed: tf.Tensor  # and of the word at the cursor
    spaced: tf.Tensor  # a space stands before the cursor
    space_before: tf.Tensor  # a word needs one
    space_after: tf.Tensor
    line_end: tf.Tensor


KEY_SPEC = Key(
    tf.TensorSpec([HISTORY_TOKENS], tf.int32, "history"),
    tf.TensorSpec([OWN_WORDS, LETTERS], tf.int32, "own"),
    tf.TensorSpec([LETTERS], tf.int32, "typed"),
    *(tf.TensorSpec([], tf.bool, name) for name in Key._fields[3:]),
)


class Found(NamedTuple):
    """The best first. Spare places have the probability 0."""

    letters: tf.Tensor  # with zeros among them
    replaces: tf.Tensor  # whether it takes the place of the word at the cursor
    probabilities: tf.Tensor
    words: tf.Tensor  # for an export's `suggest`: the likeliest single ones, finished or not
    word_probabilities: tf.Tensor


class _Phrases(NamedTuple):
    """The state of the search, with a row for each first word."""

    step: tf.Tensor
    history: tf.Tensor
    state: State
    last: tf.Tensor
    chance: tf.Tensor  # of the phrase so far, and 0 once it has ended
    words: tf.Tensor  # after the first: [rows, CONTEXT_TOKENS]
    chances: tf.Tensor  # likewise
    followers: tf.Tensor  # the probability that the typed word is finished, and each comes next


class _Offers(NamedTuple):
    letters: tf.Tensor
    probabilities: tf.Tensor
    worth: tf.Tensor  # the keys that it may be expected to save: about one for each token


def _space(needed: tf.Tensor) -> tf.Tensor:
    return tf.where(needed, ord(" "), 0)[..., None]


class Search:
    def __init__(self, network: LanguageModel, mixture: Mixture, lexicon: Lexicon) -> None:
        self._network, self._mixture, self._lexicon = network, mixture, lexicon
        self._match = Matcher(lexicon, network.settings.lowercase)
        self.reader = Reader(network)

    def __call__(self, key: Key, memory: tf.Tensor) -> tuple[Found, tf.Tensor]:
        """Any earlier call's `memory`, or zeros, gives the same answer. The last is quickest."""
        network, state, memory = self.reader(self._mixture.known(key.history), memory)
        probabilities = self._lexicon.spread(self._mix(key.history[None], network)[0][0])
        matches = self._match(probabilities, key.own, key.typed, key.spaced)
        finished = tf.reduce_all(matches.letters == key.typed, axis=1)
        found = self._extend(key, matches, finished[:_PHRASES], state)

        first = self._lexicon.traits_of(matches.words)
        before, after = (
            _space(s & ~first.is_unspaced) for s in (key.space_before, key.space_after)
        )
        letters = tf.concat([before, matches.letters, after], axis=1)
        phrases = self._phrases(found, letters[:_PHRASES], first.joins_right[:_PHRASES], key.own)
        made_way = matches.passed_over & (np.arange(SUGGESTIONS) > 0)
        worth = matches.probabilities * tf.where(made_way, _PASSED_OVER, 1.0)
        words = _Offers(letters, matches.probabilities, tf.where(finished, 0.0, worth))
        best = _best(words, phrases, self._followers(found, key.own))
        return Found(*best, matches.letters, matches.probabilities), memory

    def _mix(self, history: tf.Tensor, network: tf.Tensor) -> tuple[tf.Tensor, Votes]:
        votes = self._mixture.votes(history, network)
        network = tf.pad(network, [[0, 0], [0, OWN_WORDS]])
        voted = tf.scatter_nd(votes.places, votes.weights, tf.shape(network))  # LiteRT has no add
        return (network + voted) / votes.total, votes

    def _extend(self, key: Key, matches: Matches, finished: tf.Tensor, state: State) -> _Phrases:
        """Greedily, while the phrase is likely and several records, or the text itself, hold it."""
        first, chance = matches.words[:_PHRASES], matches.probabilities[:_PHRASES]
        least = tf.where(matches.passed_over[:_PHRASES], _LIKELY_AGAIN, _LIKELY)
        # A character of Chinese is seldom likely, but the rest of its word then is.
        least *= tf.where(self._lexicon.traits_of(first).is_unspaced, chance + 1e-9, 1.0)
        least = tf.where(finished, _LIKELY_FINISHED, least)
        size = self._lexicon.known + OWN_WORDS
        visible = tf.cast(~self._lexicon.every().is_blank[:size], tf.float32)

        def add_word(now: _Phrases) -> list[_Phrases]:
            history = tf.concat([now.history[:, 1:], now.last[:, None]], axis=1)
            hidden, state = self._network.step(self._mixture.known(now.last), now.state)
            mixed, votes = self._mix(history, tf.nn.softmax(self._network.logits(hidden)))
            mixed *= visible * now.chance[:, None]
            last, chance = tf.argmax(mixed, 1, tf.int32), tf.reduce_max(mixed, 1)
            held = tf.reduce_any((votes.words == last[:, None]) & (votes.context > now.step), 1)
            chance = tf.where(held & (chance >= least) & ~finished, chance, 0.0)
            words = tf.where(now.step == _STEPS, last[:, None], now.words)
            chances = tf.where(now.step == _STEPS, chance[:, None], now.chances)
            followers = now.followers + (tf.cast(finished, tf.float32)[None] @ mixed)[0]
            return [_Phrases(now.step + 1, history, state, last, chance, words, chances, followers)]

        start = _Phrases(
            step=tf.constant(0),
            history=tf.tile(key.history[None], [_PHRASES, 1]),
            state=[tf.tile(part, [_PHRASES, 1]) for part in state],
            last=tf.where(first < size, first, UNKNOWN),  # the mixture knows no listed word
            chance=tf.where(key.line_end & (chance >= least), chance, 0.0),
            words=tf.zeros([_PHRASES, CONTEXT_TOKENS], tf.int32),
            chances=tf.zeros([_PHRASES, CONTEXT_TOKENS]),
            followers=tf.zeros([size]),
        )
        return tf.while_loop(
            lambda now: (now.step < CONTEXT_TOKENS) & tf.reduce_any(now.chance > 0),
            add_word,
            [start],
        )[0]

    def _phrases(
        self, found: _Phrases, first: tf.Tensor, joins_right: tf.Tensor, own: tf.Tensor
    ) -> _Offers:
        """Each is cut where it is worth most. `first` has the letters of the first words."""
        traits = self._lexicon.traits_of(found.words)
        chances = tf.where(traits.joins_right & ~traits.is_unspaced, 0.0, found.chances)
        gains = chances * (_STEPS + 2)
        last = tf.argmax(gains, 1, tf.int32)[:, None]
        joined = tf.concat([joins_right[:, None], traits.joins_right[:, :-1]], axis=1)
        spelled = self._lexicon.spell(tf.reshape(found.words, [-1]), own)
        spelled = tf.reshape(spelled, [*found.words.shape, LETTERS])
        spelled = tf.concat([_space(~(joined | traits.joins_left)), spelled], axis=2)
        rest = tf.reshape(tf.where((last >= _STEPS)[..., None], spelled, 0), [_PHRASES, -1])
        chance = tf.gather(chances, last, batch_dims=1)[:, 0]
        return _Offers(tf.concat([first, rest], axis=1), chance, tf.reduce_max(gains, axis=1))

    def _followers(self, found: _Phrases, own: tf.Tensor) -> _Offers:
        chances, words = tf.math.top_k(found.followers, _FOLLOWERS)
        space = _space(~self._lexicon.traits_of(words).joins_left)
        letters = tf.concat([space, self._lexicon.spell(words, own)], axis=1)
        chances = merged(letters, chances)  # a symbol is a token for each way that it is spaced
        return _Offers(letters, chances, chances)


def _best(
    words: _Offers, phrases: _Offers, followers: _Offers
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    width = phrases.letters.shape[1]
    every = [
        some._replace(letters=tf.pad(some.letters, [[0, 0], [0, width - some.letters.shape[1]]]))
        for some in (words, phrases, followers)
    ]
    letters, probabilities, worth = (tf.concat(parts, 0) for parts in zip(*every, strict=True))
    worth, order = tf.math.top_k(worth, SUGGESTIONS)
    probabilities = tf.where(worth > 0, tf.gather(probabilities, order), 0.0)
    return tf.gather(letters, order), order < SUGGESTIONS + _PHRASES, probabilities
