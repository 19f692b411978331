"""The `generate` signature: one in-graph loop that samples tokens and joins them into text."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from textmill.models.network import State
from textmill.models.next_word import NextWordNetwork
from textmill.models.sampling import FORBIDDEN, discourage_repeats, sample
from textmill.schemas import limits
from textmill.text.marks import BOUNDARY, PADDING, SPACE, UNKNOWN
from textmill.text.ngrams import after_boundary, windows_ending_at
from textmill.text.tokenizer import tokenize
from textmill.text.vocabulary import Vocabulary


class _Rows(NamedTuple):
    """The samples so far. Each field has a value for each row."""

    text: tf.Tensor
    done: tf.Tensor
    words: tf.Tensor
    idle: tf.Tensor  # tokens since a word last began
    after_blank: tf.Tensor
    joins_right: tf.Tensor
    recent: tf.Tensor
    known: tf.Tensor
    state: State


class Generator:
    """A word here is what a reader would count: a run between spaces, or one Chinese character."""

    def __init__(self, network: NextWordNetwork, vocabulary: Vocabulary) -> None:
        self._network = network
        self._vocabulary = vocabulary
        by_character = vocabulary.tokenizer == "character"
        self._repeat_length, self._memory = (20, 200) if by_character else (4, 60)
        self._most_idle = 40 if by_character else 10

    def __call__(
        self,
        prompt: tf.Tensor,
        max_words: tf.Tensor,
        stop_at_end: tf.Tensor,
        temperature: tf.Tensor,
        top_k: tf.Tensor,
        top_p: tf.Tensor,
        seed: tf.Tensor,
    ) -> dict[str, tf.Tensor]:
        size = len(self._vocabulary)
        max_words = tf.clip_by_value(max_words, 0, limits.GENERATED_WORDS)
        top_k = tf.where(top_k > 0, tf.minimum(top_k, size), size)
        top_k = tf.where(temperature > 0, top_k, 1)
        # Each row draws from its own seed, so its text doesn't depend on the rest of the batch.
        steps = (tf.maximum(tf.reduce_max(max_words), 0) + 1) * (self._most_idle + 2)
        chances = tf.map_fn(
            lambda row_seed: tf.random.stateless_uniform([steps], [row_seed, 0]),
            seed,
            fn_output_signature=tf.TensorSpec([None]),
        )

        def extend(step: tf.Tensor, rows: _Rows) -> tuple[tf.Tensor, _Rows]:
            logits = self._network.logits(rows.known) + self._forbidden(rows, first=step == 0)
            logits = discourage_repeats(logits, rows.recent, self._repeat_length, top_k > 1)
            ids = sample(logits, temperature, top_k, top_p, chances[:, step])
            return step + 1, self._append(rows, ids, max_words, stop_at_end)

        start = self._start(prompt, max_words)
        any_rows = tf.nest.map_structure(lambda t: tf.TensorShape([None, *t.shape[1:]]), start)
        _, rows = tf.while_loop(
            lambda step, rows: (step < steps) & ~tf.reduce_all(rows.done),
            extend,
            (0, start),
            shape_invariants=(tf.TensorShape([]), any_rows),
        )
        return {"text": prompt + tf.strings.regex_replace(rows.text, rf"[{SPACE}\n]+$", "")}

    def _start(self, prompt: tf.Tensor, max_words: tf.Tensor) -> _Rows:
        ids = after_boundary(self._vocabulary.encode(tokenize(prompt, self._network.settings)))
        known, state = self._network.read(ids)
        last = tf.gather(ids.values, ids.row_limits() - 1)
        after_blank = tf.strings.regex_full_match(prompt, rf"(?s)(.*[{SPACE}\n])?")
        joins = tf.gather(self._vocabulary.joins_right & ~self._vocabulary.is_blank, last)
        return _Rows(
            text=tf.fill(tf.shape(prompt), ""),
            done=max_words == 0,
            words=tf.zeros_like(last),
            idle=tf.zeros_like(last),
            after_blank=after_blank,
            joins_right=after_blank | joins,
            recent=windows_ending_at(ids, ids.row_limits() - 1, self._memory),
            known=known,
            state=state,
        )

    def _forbidden(self, rows: _Rows, first: tf.Tensor) -> tf.Tensor:
        """What to add to the logits: one of a few masks, by where each row stands."""
        vocabulary = self._vocabulary
        blank = vocabulary.is_blank
        by_character = vocabulary.tokenizer == "character"
        needs_a_word_before = vocabulary.joins_left & ~vocabulary.is_unspaced & (not by_character)
        always = np.isin(np.arange(len(vocabulary)), [PADDING, UNKNOWN])
        always[BOUNDARY] = not self._network.settings.text.predict_ends
        opening = np.arange(len(vocabulary)) == BOUNDARY  # a sample adds something to its prompt
        cases = [
            always,
            always | opening,
            # At the start of a word, or stuck in blanks: only a word may follow.
            always | blank | needs_a_word_before,
            # Stuck in one word: only what ends it may follow.
            always | (vocabulary.joins_left & ~blank & ~vocabulary.is_unspaced),
        ]
        masks = np.where([always if case.all() else case for case in cases], FORBIDDEN, 0)
        stuck = rows.idle >= self._most_idle
        case = tf.where(stuck, 3, tf.cast(first, tf.int32))
        case = tf.where((stuck | first) & rows.after_blank, 2, case)
        return tf.gather(masks.astype(np.float32), case)

    def _append(
        self, rows: _Rows, ids: tf.Tensor, max_words: tf.Tensor, stop_at_end: tf.Tensor
    ) -> _Rows:
        vocabulary = self._vocabulary
        blank = tf.gather(vocabulary.is_blank, ids)
        spaced = ~rows.joins_right & ~tf.gather(vocabulary.joins_left, ids)
        alone = tf.gather(vocabulary.is_unspaced & vocabulary.is_wordy, ids)
        begins_word = ~blank & (spaced | rows.after_blank | alone)
        done = rows.done | (stop_at_end & (ids == BOUNDARY))
        done |= (rows.words >= max_words) & (blank | begins_word)
        piece = tf.where(spaced, " ", "") + tf.gather(vocabulary.spelling_tensor, ids)
        known, state = self._network.step(ids, rows.state)
        return _Rows(
            text=rows.text + tf.where(done, "", piece),
            done=done,
            words=rows.words + tf.cast(begins_word, tf.int32),
            idle=tf.where(begins_word, 0, rows.idle + 1),
            after_blank=blank,
            joins_right=tf.gather(vocabulary.joins_right, ids),
            recent=tf.concat([rows.recent[:, 1:], ids[:, None]], axis=1),
            known=known,
            state=state,
        )
