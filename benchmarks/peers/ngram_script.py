"""The autocomplete that a user would write: Kneser-Ney 6-grams, the text's words, and a phrase."""

import heapq
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

from textmill.runtime.completion import Completion

_ORDER, _DISCOUNT, _OF_THE_TEXT, _LIKELY, _LONGEST = 6, 0.8, 0.07, 0.3, 8
_WORD = r"\w+(?:['’-]\w+)*"
_TOKEN, _TYPED = re.compile(rf"{_WORD}|\S|\n"), re.compile(r"(?:\w[\w'’-]*)?\Z")
_START, _END = "\x02", "\x03"


class NgramScript:
    def __init__(self, texts: Iterable[str]) -> None:
        counts: dict[tuple, Counter] = defaultdict(Counter)
        for text in texts:
            tokens = [_START] * (_ORDER - 1) + _TOKEN.findall(text) + [_END]
            for end in range(_ORDER - 1, len(tokens)):
                # A lower order counts the distinct words that come before its n-grams.
                for start in range(end - _ORDER + 1, end + 1):
                    followers = counts[tuple(tokens[start:end])]
                    followers[tokens[end]] += 1
                    if followers[tokens[end]] > 1:
                        break
        self._counts = dict(counts)
        self._listed = lru_cache(None)(self._listed)
        self._commonest = lru_cache(None)(self._commonest)

    def _listed(self, context: tuple) -> tuple[list[str], int]:
        return sorted(self._counts[context]), self._counts[context].total()

    def _commonest(self, context: tuple, typed: str) -> tuple[list[str], float]:
        """Of the followers that start so, and the discounted count of them all."""
        words, followers = self._listed(context)[0], self._counts[context]
        words = words[bisect_left(words, typed) : bisect_left(words, typed + "\U0010ffff")]
        mass = sum(map(followers.get, words)) - _DISCOUNT * len(words)
        return heapq.nlargest(12, words, followers.get), mass

    def _predict(self, tokens: list[str], typed: str, own: Counter) -> dict[str, float]:
        levels, rest = [], 1 - _OF_THE_TEXT
        for start in range(len(tokens) - _ORDER + 1, len(tokens) + 1):
            if followers := self._counts.get(context := tuple(tokens[start:])):
                weight = rest / self._listed(context)[1]
                levels.append((followers, weight, *self._commonest(context, typed)))
                rest = weight * _DISCOUNT * len(followers)
        scale = _OF_THE_TEXT / max(own.total(), 1)
        scores = {word: scale * n for word, n in own.items() if word.startswith(typed)}
        whole = sum(scores.values()) + sum(weight * mass for _, weight, _, mass in levels)
        return {
            word: (
                scores.get(word, 0)
                + sum(w * (seen[word] - _DISCOUNT) for seen, w, _, _ in levels if word in seen)
            )
            / whole
            for word in sorted({*scores, *(word for level in levels for word in level[2])})
        }

    def complete(self, text: str) -> list[Completion]:
        typed = _TYPED.search(text[-60:])[0]
        start = len(text) - len(typed)
        written = _TOKEN.findall(text[:start])
        tokens, own = [_START] * (_ORDER - 1) + written, Counter(written)
        scores = self._predict(tokens, typed, own)
        words = heapq.nlargest(3, (w for w in scores if w[0].isalnum() and w != typed), scores.get)
        offers = [(word, scores[word]) for word in words]
        if words:
            phrase, chance = words[:1], scores[words[0]]
            while chance > _LIKELY and len(phrase) < _LONGEST:
                scores = self._predict(tokens + phrase, "", own)
                best = max(scores, key=scores.get)
                if chance * scores[best] <= _LIKELY or best in (_END, "\n"):
                    break
                phrase, chance = [*phrase, best], chance * scores[best]
            if len(phrase) > 1:
                offers[2:] = [(re.sub(r" ([.,;:!?])", r"\1", " ".join(phrase)), chance)]
        return [Completion(offer, start, len(text), chance) for offer, chance in offers]
