"""Keeps the user's list of words and phrases out of what is offered and generated."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import Any

import numpy as np
import re2
import tensorflow as tf

from textmill.tasks.next_word import code_points
from textmill.text.cursor import NEARBY
from textmill.text.folding import TABLED, fold_table
from textmill.text.marks import UNKNOWN
from textmill.text.tokenization import apply
from textmill.text.vocabulary import Vocabulary
from textmill.text.words import UNSPACED

_replace = tf.strings.regex_replace
_LONGEST = 5 * NEARBY  # of a completion and what stands around it
_PATTERN_BYTES = 2_000  # of entries; RE2 runs out of room for a much longer pattern
_FULL_WIDTH, _TO_ASCII = range(0xFF01, 0xFF5F), 0xFEE0
_APOSTROPHE = "'"
# Each word, symbol and unspaced character gets a space of its own on each side.
_APART = ((r"[\p{Z}\p{Cc}_-]", "  "), (rf"[\p{{P}}\p{{S}}{UNSPACED}]", r"  \0  "))


def _folded(texts: tf.Tensor) -> tf.Tensor:
    letters = code_points.decode(texts, _LONGEST)
    is_wide = (letters >= _FULL_WIDTH.start) & (letters < _FULL_WIDTH.stop)
    letters = code_points.translate(tf.where(is_wide, letters - _TO_ASCII, letters), fold_table())
    return _replace(code_points.encode(letters), "ß", "ss")


def _pieces(folded: tf.Tensor) -> tf.Tensor:
    return " " + apply(_APART, folded) + " "


def _cut(texts: Sequence[str]) -> list[list[str]]:
    return [text.decode().split() for text in _pieces(_folded(tf.constant(texts))).numpy()]


def _pattern(entries: Sequence[list[str]]) -> str:
    def one(pieces: list[str]) -> str:
        return " *".join("'?" if piece == _APOSTROPHE else re2.escape(piece) for piece in pieces)

    return f" (?:{'|'.join(map(one, entries))}) "


def _letters(pieces: list[str]) -> str:
    return "".join(pieces).replace(_APOSTROPHE, "")


def _runs(pieces: list[str], tokens: set[str]) -> Iterator[tuple[str, ...]]:
    """Every way to write the pieces as tokens."""
    if not pieces:
        yield ()
    for length, joined in enumerate(accumulate(pieces), start=1):
        if length == 1 or joined in tokens:
            yield from ((joined, *rest) for rest in _runs(pieces[length:], tokens))


class Never:
    def __init__(self, phrases: Sequence[str], vocabulary: Vocabulary) -> None:
        self.tokens = np.zeros(len(vocabulary), bool)
        """Those that hold a whole entry."""
        self._patterns: list[str] = []
        self._endings: np.ndarray | None = None
        if not phrases:
            return
        entries = sorted(
            filter(_letters, _cut([unicodedata.normalize("NFKC", p) for p in phrases]))
        )
        sizes = accumulate(len(" ".join(pieces).encode()) for pieces in entries)
        for _, some in groupby(entries, lambda _: next(sizes) // _PATTERN_BYTES):
            self._patterns.append(_pattern(list(some)))
        self.tokens = self._count(tf.constant(vocabulary.spellings)).numpy() > 0
        self._list_runs(entries, vocabulary)

    def portable(self) -> dict[str, Any]:
        """What `allows` does, as data."""
        letters = [*map(chr, [*range(1, TABLED), *_FULL_WIDTH])] if self._patterns else [" "]
        folded = zip(letters, map(bytes.decode, _folded(tf.constant(letters)).numpy()), strict=True)
        fold = {letter: plain for letter, plain in folded if letter != plain}
        return {"fold": fold, "apart": _APART, "patterns": self._patterns}

    def _count(self, texts: tf.Tensor) -> tf.Tensor:
        """The entries that each text holds, with its hyphens as spaces and then without them."""
        folded = _folded(texts)
        both = _pieces(tf.stack([folded, _replace(folded, "-", "")]))
        marked = (_replace(both, pattern, r"\0#") for pattern in self._patterns)
        added = (tf.strings.length(one) - tf.strings.length(both) for one in marked)
        return tf.reduce_sum(sum(added, tf.zeros_like(both, tf.int32)), axis=0)

    def allows(
        self, before: tf.Tensor, offers: tf.Tensor, after: tf.Tensor | str = ""
    ) -> tf.Tensor:
        """Whether each offer makes no entry with the texts around it. The three broadcast."""
        if not self._patterns:
            return tf.ones_like(offers, tf.bool)
        blank = tf.fill(tf.shape(offers), "")
        texts = tf.stack([before + offers + after, before + blank, blank + after])
        counts = tf.reshape(self._count(tf.reshape(texts, [-1])), tf.shape(texts))
        return counts[0] <= counts[1] + counts[2]

    def _list_runs(self, entries: list[list[str]], vocabulary: Vocabulary) -> None:
        """The entries as runs of several tokens. Tokens that fold alike share a number, from 1."""
        tokens = _cut(vocabulary.spellings)
        known = set(map(_letters, tokens))
        runs = set()
        for pieces in entries:
            pieces = [piece for piece in pieces if piece != _APOSTROPHE]
            pieces = list(_letters(pieces)) if vocabulary.tokenizer.by_character else pieces
            runs |= {run for run in _runs(pieces, known) if len(run) > 1}
        if not runs:
            return
        numbers = {word: n for n, word in enumerate(sorted(set().union(*runs)), start=1)}
        # A compound such as `card's` counts as its first part.
        own = (
            numbers.get(_letters(token)) or numbers.get("".join(token[:1]), 0) for token in tokens
        )
        self._numbers = np.fromiter(own, np.int32)
        self._counted = np.array([bool(_letters(token)) for token in tokens], np.int32)
        self._counted[UNKNOWN] = 1
        width = max(map(len, runs))
        latest_first = [[numbers[word] for word in reversed(run)] for run in sorted(runs)]
        self._endings = np.array([run + [0] * (width - len(run)) for run in latest_first], np.int32)

    def rule_out(self, logits: tf.Tensor, recent: tf.Tensor) -> tf.Tensor:
        """Each token that would end an entry after a row's `recent` ones, the latest first."""
        if self._endings is None:
            return tf.where(self.tokens, -np.inf, logits) if self.tokens.any() else logits
        before = self._endings[:, 1:][:, : recent.shape[1]]
        # Spaces and hyphens between an entry's parts don't count.
        ranks = tf.gather(self._counted, recent) * tf.range(recent.shape[1], 0, -1)
        places = tf.math.top_k(ranks, before.shape[1]).indices
        recent = tf.gather(recent, places, batch_dims=1)[:, None]
        # An unknown word may be another spelling of any.
        fits = (tf.gather(self._numbers, recent) == before) | (recent == UNKNOWN) | (before == 0)
        begun = tf.transpose(tf.cast(tf.reduce_all(fits, axis=2), tf.int32))
        ended = tf.math.unsorted_segment_sum(begun, self._endings[:, 0], self._endings.max() + 1)
        barred = tf.transpose(tf.gather(ended > 0, self._numbers)) | self.tokens
        return tf.where(barred, -np.inf, logits)
