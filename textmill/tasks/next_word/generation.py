"""The `generate` signature: read the prompt, draw tokens in one in-graph loop, and spell them."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from textmill.models.network import State
from textmill.models.networks.language_model import LanguageModel
from textmill.schemas import limits
from textmill.tasks.next_word.never import Never
from textmill.tasks.next_word.sampling import RecentTokens, Sampler
from textmill.text.marks import BOUNDARY, PADDING, UNKNOWN
from textmill.text.ngrams import after_boundary, windows_ending_at
from textmill.text.tokenization import tokenize
from textmill.text.vocabulary import Vocabulary
from textmill.text.words import SPACE

_REPEAT_PENALTY = 1e3
_LENGTHS = (100, 500, 2_000, limits.GENERATED_WORDS)  # XLA compiles the loop again for each


class _Rows(NamedTuple):
    """Where each sample stands. The first five are [rows, 1]."""

    done: tf.Tensor
    words_left: tf.Tensor
    idle: tf.Tensor  # tokens since a word last began
    after_blank: tf.Tensor
    joins_right: tf.Tensor
    recent: RecentTokens
    hidden: tf.Tensor
    state: State


class _Plan(NamedTuple):
    """All that the loop needs."""

    start: _Rows
    sampler: Sampler
    stop_at_end: tf.Tensor
    uniforms: tf.Tensor  # [steps, rows, 1]


class Generator:
    """A word here is what a reader would count: a run between spaces, or one Chinese character."""

    def __init__(self, network: LanguageModel, vocabulary: Vocabulary, never: Never) -> None:
        self._network, self._vocabulary, self._never = network, vocabulary, never
        by_character = vocabulary.tokenizer.by_character
        self._repeat_length, self._memory = (20, 200) if by_character else (4, 60)
        self._most_idle = 40 if by_character else 10
        # The export keeps them apart, so that a caller who has XLA can compile the loop.
        self.stages = tf.Module()
        self.stages.plan, self.stages.draw, self.stages.spell = (
            tf.function(stage, autograph=False) for stage in (self._plan, self._draw, self._spell)
        )

    def __call__(self, prompt: tf.Tensor, *options: tf.Tensor) -> dict[str, tf.Tensor]:
        stages = self.stages
        return {"text": stages.spell(prompt, *stages.draw(stages.plan(prompt, *options)))}

    def _plan(
        self,
        prompt: tf.Tensor,
        max_words: tf.Tensor,
        stop_at_end: tf.Tensor,
        temperature: tf.Tensor,
        top_k: tf.Tensor,
        top_p: tf.Tensor,
        seed: tf.Tensor,
    ) -> _Plan:
        max_words = tf.clip_by_value(max_words, 0, limits.GENERATED_WORDS)
        longest = tf.gather(_LENGTHS, tf.math.count_nonzero(tf.reduce_max(max_words) > _LENGTHS))
        steps = (longest + 1) * (self._most_idle + 2)
        # Each row draws from its own seed, so its text doesn't depend on the rest of the batch.
        uniforms = tf.map_fn(
            lambda row_seed: tf.random.stateless_uniform([steps], [row_seed, 0]),
            tf.pad(seed, [[0, tf.maximum(1 - tf.size(seed), 0)]]),  # map_fn needs a row
            fn_output_signature=tf.TensorSpec([None]),
        )[: tf.size(seed)]
        options = temperature[:, None], top_k[:, None], top_p[:, None]
        return _Plan(
            start=self._start(prompt, max_words[:, None]),
            sampler=Sampler.of(*options, len(self._vocabulary)),
            stop_at_end=stop_at_end[:, None],
            uniforms=tf.transpose(uniforms)[:, :, None],
        )

    def _draw(self, plan: _Plan) -> tuple[tf.Tensor, tf.Tensor]:
        """The tokens, and how many steps ran. It touches no string, so XLA can compile it.

        The tokens are [steps, rows, 2]: an id, and whether the separator goes before it.
        """
        sampler, steps = plan.sampler, tf.shape(plan.uniforms)[0]
        sampled = tf.reduce_sum(sampler.in_top_k, axis=1, keepdims=True) > 1
        penalty = tf.where(sampled, _REPEAT_PENALTY, 0.0)  # a greedy row stays greedy

        def extend(step: tf.Tensor, rows: _Rows, written: tf.TensorArray) -> tuple:
            logits = self._network.logits(rows.hidden) + self._forbidden(rows, first=step == 0)
            logits = self._never.rule_out(logits, rows.recent.recent)
            logits = rows.recent.discourage(logits, self._repeat_length, penalty)
            ids = sampler.draw(logits, tf.gather(plan.uniforms, step))
            rows, tokens = self._append(rows, ids, plan.stop_at_end)
            return step + 1, rows, written.write(step, tokens)

        any_rows = tf.nest.map_structure(
            lambda value: tf.TensorShape([None, *value.shape[1:]]), plan.start
        )
        nothing = tf.tile(plan.start.idle, [1, 2])
        taken, _, written = tf.while_loop(
            lambda step, rows, _: (step < steps) & ~tf.reduce_all(rows.done),
            extend,
            (0, plan.start, tf.TensorArray(tf.int32, steps).write(0, nothing)),
            shape_invariants=(tf.TensorShape([]), any_rows, tf.TensorShape(None)),
            parallel_iterations=1,
        )
        return tf.ensure_shape(written.stack(), [None, None, 2]), taken

    def _spell(self, prompt: tf.Tensor, tokens: tf.Tensor, taken: tf.Tensor) -> tf.Tensor:
        ids, spaced = tf.unstack(tokens[:taken], axis=2)
        words = tf.gather(self._vocabulary.spelling_tensor, ids)
        gaps = tf.gather(["", self._vocabulary.tokenizer.separator], spaced)
        text = tf.strings.reduce_join(gaps + words, axis=0)
        return prompt + tf.strings.regex_replace(text, rf"[{SPACE}\n]+$", "")

    def _start(self, prompt: tf.Tensor, max_words: tf.Tensor) -> _Rows:
        ids = after_boundary(self._vocabulary.encode(tokenize(prompt, self._network.settings)))
        hidden, state = self._network.read(ids)
        recent = windows_ending_at(ids, ids.row_limits() - 1, self._memory)[:, ::-1]
        after_blank = tf.strings.regex_full_match(prompt, rf"(?s)(.*[{SPACE}\n])?")[:, None]
        joins = tf.gather(self._vocabulary.joins_right & ~self._vocabulary.is_blank, recent[:, :1])
        return _Rows(
            done=max_words == 0,
            words_left=max_words,
            idle=tf.zeros_like(max_words),
            after_blank=after_blank,
            joins_right=after_blank | joins,
            recent=RecentTokens.of(recent, self._repeat_length),
            hidden=hidden,
            state=state,
        )

    def _forbidden(self, rows: _Rows, first: tf.Tensor) -> tf.Tensor:
        """What to add to the logits: one of a few masks, by where each row stands."""
        vocabulary = self._vocabulary
        blank = vocabulary.is_blank
        by_character = vocabulary.tokenizer.by_character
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
        masks = np.where([always if case.all() else case for case in cases], -np.inf, 0)
        case = tf.where(rows.idle >= self._most_idle, 3, tf.cast(first, tf.int32))
        case = tf.where((case > 0) & rows.after_blank, 2, case)
        return tf.gather_nd(masks.astype(np.float32), case)

    def _append(
        self, rows: _Rows, ids: tf.Tensor, stop_at_end: tf.Tensor
    ) -> tuple[_Rows, tf.Tensor]:
        vocabulary = self._vocabulary
        traits = [
            vocabulary.is_blank,
            vocabulary.joins_left,
            vocabulary.joins_right,
            vocabulary.is_unspaced & vocabulary.is_wordy,
        ]
        blank, joins_left, joins_right, alone = tf.unstack(tf.gather(np.array(traits), ids, axis=1))
        spaced = ~(rows.joins_right | joins_left)
        begins_word = ~blank & (spaced | rows.after_blank | alone)
        done = rows.done | (stop_at_end & (ids == BOUNDARY))
        done |= (rows.words_left <= 0) & (blank | begins_word)
        hidden, state = self._network.step(tf.squeeze(ids, 1), rows.state)
        after = _Rows(
            done=done,
            words_left=rows.words_left - tf.cast(begins_word, tf.int32),
            idle=tf.where(begins_word, 0, rows.idle + 1),
            after_blank=blank,
            joins_right=joins_right,
            recent=rows.recent.after(ids),
            hidden=hidden,
            state=state,
        )
        written = tf.where(done, PADDING, ids), tf.cast(spaced & ~done, tf.int32)
        return after, tf.concat(written, axis=1)
