"""A loaded model's completions, one key at a time."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from threading import Thread
from typing import Any, NamedTuple

import re2

from textmill.schemas.card import Cleaning
from textmill.schemas.signatures import COMPLETION_CHARACTERS, text_input
from textmill.text import cursor
from textmill.text.folding import bare
from textmill.text.morphemes import split_morphemes
from textmill.text.words import starts_unspaced

_KEYS_BEFORE_COMPILING = 50
_Edit = tuple[str, int, int, float]


class Completion(NamedTuple):
    """Replace the characters from `start` up to `end` of `text + after` with `text`."""

    text: str
    start: int
    end: int
    probability: float


def prepare(text: str, cleaning: Cleaning) -> str:
    """Do to text what the pipeline did before the graph saw it."""
    text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
    return split_morphemes(text) if cleaning.morphemes else text


class Completions:
    def __init__(self, saved_model: Any, cleaning: Cleaning, compiled: bool = False) -> None:
        """With `compiled`, XLA takes over the search once someone is clearly typing."""
        self._model, self._cleaning, self._compiled = saved_model, cleaning, compiled
        self._function: Callable | None = None
        self._memory: Any = None
        self._keys = count(1)

    def __call__(self, text: str, after: str = "") -> list[Completion]:
        """The best first."""
        window = text[-COMPLETION_CHARACTERS:]
        if not window.isascii():  # the last word stays as it is, since offsets point into it
            earlier, space, last = window.rpartition(" ")
            window = unicodedata.normalize("NFC", earlier) + space + last
        skipped = len(text) - len(window)
        near = (part.encode(errors="replace") for part in (window, after[: cursor.NEARBY]))
        search = self._search if "complete" in self._model.signatures else self._from_suggestions
        return [
            Completion(text, start + skipped, end + skipped, probability)
            for text, start, end, probability in search(*near)
            if text
        ]

    def _search(self, text: bytes, after: bytes) -> Iterable[_Edit]:
        import tensorflow as tf

        function = self._function or self._trace(jit_compile=False)
        if next(self._keys) == _KEYS_BEFORE_COMPILING and self._compiled:
            Thread(target=self._trace, args=[True]).start()  # no key waits for those seconds
        texts, numbers, self._memory = function(tf.constant([text, after]), self._memory)
        starts, ends, probabilities = numbers.numpy().tolist()
        texts = map(bytes.decode, texts.numpy())
        return zip(texts, map(int, starts), map(int, ends), probabilities, strict=True)

    def _trace(self, jit_compile: bool) -> Callable:
        """The signature's stages as one call with few tensors, since Python pays for each."""
        import tensorflow as tf

        stages = self._model.completion
        search = tf.function(lambda *a: stages.search(*a), jit_compile=jit_compile, autograph=False)

        def complete(texts: tf.Tensor, memory: tf.Tensor) -> tuple:
            with tf.device("CPU"):
                key, place = stages.read(*tf.unstack(texts))
                found, memory = search(key, memory)
                edits = stages.write(found, place)
            numbers = [tf.cast(edits[n], tf.float32) for n in ("starts", "ends", "probabilities")]
            return edits["texts"], tf.stack(numbers), memory

        blank = (
            tf.constant(["", ""]),
            tf.zeros(stages.search.structured_input_signature[0][1].shape),
        )
        function = tf.function(complete, autograph=False).get_concrete_function(*blank)
        *_, self._memory = function(*blank)
        self._function = function
        return function

    def _from_suggestions(self, text_bytes: bytes, after_bytes: bytes) -> Iterator[_Edit]:
        """For a model without the signature."""
        import tensorflow as tf

        text, after = text_bytes.decode(), after_bytes.decode()
        near, at = text[-cursor.NEARBY :], len(text)
        if re2.fullmatch(cursor.INSIDE_A_CHARACTER, near + cursor.MARK + after):
            return
        space = " " if re2.fullmatch(cursor.CLOSED, near) else ""
        typed = found[0] if not space and (found := re2.search(cursor.TYPED, near)) else ""
        end = at + len(re2.match(cursor.REST, after)[0]) if typed else at
        behind = " " if not typed and re2.fullmatch(cursor.OPENS, after) else ""
        row = {text_input(self._cleaning): tf.constant([prepare(text + space, self._cleaning)])}
        offers = self._model.signatures["serving_default"](**row)
        words = map(bytes.decode, offers["words"].numpy()[0])
        for word, probability in zip(
            words, offers["probabilities"].numpy()[0].tolist(), strict=True
        ):
            # A morpheme completes only the end of what was typed.
            lengths = range(len(typed), 0, -1) if self._cleaning.morphemes else [len(typed)]
            for length in lengths if typed else [0]:
                begun = text[at - length :]
                if word and bare(word).startswith(bare(begun)) and word != begun:
                    word = begun + word[length:] if word.startswith(begun.lower()) else word
                    spaced = word if starts_unspaced(word) else f"{space}{word}{behind}"
                    yield spaced, at - length, end, probability
                    break
