"""The default signature: the likeliest next words, or completions of the word being typed."""

import numpy as np
import tensorflow as tf

from textmill.models.network import State
from textmill.models.networks.language_model import LanguageModel
from textmill.schemas.limits import SUGGESTIONS
from textmill.tasks.next_word.completion import last_characters
from textmill.tasks.next_word.histories import identify
from textmill.tasks.next_word.mixture import HISTORY_TOKENS, Mixture
from textmill.tasks.next_word.never import Never
from textmill.text import ragged
from textmill.text.cursor import NEARBY, TYPED
from textmill.text.ngrams import after_boundary, windows_ending_at
from textmill.text.tokenization import clean, tokenize
from textmill.text.vocabulary import Vocabulary
from textmill.text.words import INSIDE_WORDS, LETTER

_LONGEST_WORD = 30
_replace = tf.strings.regex_replace


def _space_after_punctuation(text: tf.Tensor) -> tf.Tensor:
    return _replace(text, r"[.,;:!?)\]]$", r"\0 ")


def _best(
    words: tf.Tensor, probabilities: tf.Tensor, text: tf.Tensor, never: Never
) -> dict[str, tf.Tensor]:
    """Places that no word fills get an empty one."""
    before = _replace(last_characters(text, NEARBY), TYPED, "", False)
    probabilities = tf.where(never.allows(before[:, None], words), probabilities, 0.0)
    probabilities, order = tf.math.top_k(probabilities, SUGGESTIONS)
    words = tf.gather(words, order, batch_dims=1)
    return {"words": tf.where(probabilities > 0, words, ""), "probabilities": probabilities}


class WordSuggester:
    """For a vocabulary of words."""

    def __init__(
        self, network: LanguageModel, vocabulary: Vocabulary, mixture: Mixture | None, never: Never
    ) -> None:
        self._network, self._vocabulary = network, vocabulary
        self._mixture, self._never = mixture, never

    def __call__(self, text: tf.Tensor) -> dict[str, tf.Tensor]:
        vocabulary = self._vocabulary
        context, typed = self._split_off_last_word(text)
        hidden, _ = self._network.read(after_boundary(vocabulary.encode(context)))
        probabilities, own = self._mix(tf.nn.softmax(self._network.logits(hidden)), context)
        offered = np.r_[vocabulary.is_wordy & ~self._never.tokens, [True] * own.shape[1]]
        probabilities *= offered
        probabilities = tf.cond(
            tf.reduce_all(typed == ""),
            lambda: probabilities,
            lambda: self._complete_rows(probabilities, own, typed),
        )
        best, ids = tf.math.top_k(probabilities, SUGGESTIONS)
        known = tf.gather(vocabulary.spelling_tensor, ids % len(vocabulary))
        of_the_text = tf.gather(own, tf.maximum(ids - len(vocabulary), 0), batch_dims=1)
        words = tf.where(ids < len(vocabulary), known, of_the_text)
        return _best(words, best, _space_after_punctuation(text), self._never)

    def _mix(self, network: tf.Tensor, context: tf.RaggedTensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The probabilities of the vocabulary and then of each row's own words, and those words."""
        if not self._mixture:
            return tf.pad(network, [[0, 0], [0, SUGGESTIONS]]), tf.fill(
                [tf.shape(network)[0], SUGGESTIONS], ""
            )
        known = len(self._vocabulary)
        words, own = identify(context.values, self._vocabulary)
        inputs = after_boundary(context.with_values(words))
        history = windows_ending_at(inputs, inputs.row_limits() - 1, HISTORY_TOKENS)
        own = tf.gather(tf.concat([[""], own], 0), tf.maximum(history - known + 1, 0))
        # Each row numbers its own words by where they first stand in its history.
        rows = tf.range(tf.shape(history, tf.int64)[0])[:, None]
        distinct, which = tf.unique(tf.reshape(rows * 2**32 + tf.cast(history, tf.int64), [-1]))
        places = tf.range(tf.size(which)) % HISTORY_TOKENS
        firsts = tf.gather(tf.math.unsorted_segment_min(places, which, tf.size(distinct)), which)
        history = tf.where(history < known, history, known + tf.reshape(firsts, tf.shape(history)))
        votes = self._mixture.votes(history, network)
        network = tf.pad(network, [[0, 0], [0, HISTORY_TOKENS]])
        mixed = tf.tensor_scatter_nd_add(network, votes.places, votes.weights) / votes.total
        return mixed, tf.ensure_shape(own, [None, HISTORY_TOKENS])

    def _split_off_last_word(self, text: tf.Tensor) -> tuple[tf.RaggedTensor, tf.Tensor]:
        """The finished tokens, and what has been typed of the next: nothing, after a space."""
        # With one more letter, the tokenizer itself shows where the unfinished word begins.
        text = _space_after_punctuation(text)
        tokens = tokenize(text + "x", self._network.settings)
        starts, limits = tokens.row_starts(), tokens.row_limits()
        finished = tf.maximum(limits - 1, starts)  # `text.replace` may have taken the letter too
        last = tf.gather(tf.pad(tokens.values, [[1, 0]], constant_values=""), limits)
        last = tf.where(limits > starts, _replace(last, "x$", ""), "")
        return ragged.spans(tokens.values, starts, finished), last

    def _complete_rows(
        self, probabilities: tf.Tensor, own: tf.Tensor, typed: tf.Tensor
    ) -> tf.Tensor:
        return tf.map_fn(
            lambda row: tf.cond(row[2] == "", lambda: row[0], lambda: self._complete(*row)),
            (probabilities, own, typed),
            fn_output_signature=tf.TensorSpec([len(self._vocabulary) + own.shape[1]]),
        )

    def _complete(self, probabilities: tf.Tensor, own: tf.Tensor, typed: tf.Tensor) -> tf.Tensor:
        size, spellings = tf.strings.length(typed), (self._vocabulary.spelling_tensor, own)
        openings = tf.concat([tf.strings.substr(some, 0, size) for some in spellings], 0)
        matching = tf.where(openings == typed, probabilities, 0.0)
        return tf.math.divide_no_nan(matching, tf.reduce_sum(matching))


class CharacterSuggester:
    """For a vocabulary of characters: the network alone spells whole words, by beam search."""

    def __init__(self, network: LanguageModel, vocabulary: Vocabulary, never: Never) -> None:
        self._network, self._vocabulary, self._never = network, vocabulary, never
        inside = np.isin(np.array(vocabulary.spellings, object), [*INSIDE_WORDS])
        self._in_word = (vocabulary.is_wordy | inside).astype(np.float32)

    def __call__(self, text: tf.Tensor) -> dict[str, tf.Tensor]:
        settings = self._network.settings
        text = _space_after_punctuation(text)
        last_word = rf"(?s)^.*?({LETTER}(?:{LETTER}|[{INSIDE_WORDS}])*)?$"
        typed = _replace(clean(text, settings), last_word, r"\1", False)
        ids = after_boundary(self._vocabulary.encode(tokenize(text, settings)))
        found = tf.map_fn(
            lambda row: self._search(*row),
            (typed, *self._network.read(ids)),
            fn_output_signature=(
                tf.TensorSpec([SUGGESTIONS], tf.string),
                tf.TensorSpec([SUGGESTIONS]),
            ),
        )
        return _best(found[0], found[1], text, self._never)

    def _search(
        self, typed: tf.Tensor, hidden: tf.Tensor, state: State
    ) -> tuple[tf.Tensor, tf.Tensor]:
        vocabulary, size = self._vocabulary, len(self._vocabulary)

        def extend(beam: tuple, finished: tuple) -> tuple[tuple, tuple]:
            words, probabilities, whole, hidden, state = beam
            following = tf.nn.softmax(self._network.logits(hidden))  # [beam, vocabulary]
            continuing = following * self._in_word * (1 - whole[:, None])
            ending = probabilities * (1 - tf.reduce_sum(continuing, axis=1))
            is_word = tf.strings.regex_full_match(words, f"[^{INSIDE_WORDS}](.*[^{INSIDE_WORDS}])?")
            candidates = tf.concat([finished[1], tf.where(is_word, ending, 0.0)], 0)
            best, places = tf.math.top_k(candidates, SUGGESTIONS)
            finished = tf.gather(tf.concat([finished[0], words], 0), places), best

            extended = tf.reshape(probabilities[:, None] * continuing, [-1])
            probabilities, places = tf.math.top_k(extended, SUGGESTIONS)
            rows, ids = places // size, places % size
            words = tf.gather(words, rows) + tf.gather(vocabulary.spelling_tensor, ids)
            whole = tf.gather(vocabulary.is_unspaced.astype(np.float32), ids)
            hidden, state = self._network.step(ids, [tf.gather(part, rows) for part in state])
            return (words, probabilities, whole, hidden, state), finished

        def repeated(row: tf.Tensor) -> tf.Tensor:
            return tf.stack([row] * SUGGESTIONS)

        nothing = tf.zeros([SUGGESTIONS])
        only_first = tf.one_hot(0, SUGGESTIONS)
        _, finished = tf.while_loop(
            lambda beam, finished: beam[1][0] > finished[1][-1],
            extend,
            (
                (repeated(typed), only_first, nothing, repeated(hidden), [*map(repeated, state)]),
                (repeated(typed), nothing),
            ),
            maximum_iterations=_LONGEST_WORD,
        )
        return finished
