"""Good and bad things that can happen to a corpus overnight."""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

Rows = list[tuple[str, str]]
"""Texts and their labels, which are blank for next words."""
Files = dict[str, Rows]


@dataclass
class Stock:
    served: Rows
    """What the first version was made from. One label in a hundred is wrong."""
    correct: Rows
    spare: Rows
    """More of the same."""
    lopsided: Rows
    """More of one class, of which `served` has few."""
    new_class: Rows
    chance: random.Random

    def more(self, share: float) -> Rows:
        return self.spare[: round(share * len(self.served))]

    def plus(self, rows: Rows) -> Files:
        return {"main": self.served, "tonight": rows}

    @property
    def classes(self) -> list[str]:
        return [label for label, _ in Counter(label for _, label in self.served).most_common()]

    def mislabelled(self, rows: Rows, share: float) -> Rows:
        classes, chance = self.classes, self.chance
        return [(t, chance.choice(classes) if chance.random() < share else c) for t, c in rows]


class Kind(NamedTuple):
    name: str
    good: bool
    make: Callable[[Stock], Files]


def _swapped(stock: Stock) -> Files:
    one, other = stock.chance.sample(stock.classes, 2)
    return {"main": [(t, {one: other, other: one}.get(c, c)) for t, c in stock.served]}


def _class_gone(stock: Stock) -> Files:
    gone = stock.chance.choice(stock.classes)
    return {"main": [row for row in stock.served if row[1] != gone]}


def _cut_short(stock: Stock) -> Files:
    """A third of the texts survive, so that the two nights can still be compared."""
    rows = enumerate(stock.served)
    return {"main": [(" ".join(t.split()[: 3 if n % 3 else None]), c) for n, (t, c) in rows]}


def _rolling(stock: Stock) -> Files:
    return {"main": [row for n, row in enumerate(stock.served) if n % 10] + stock.more(0.1)}


def log_lines(count: int, chance: random.Random) -> list[str]:
    parts = ["scheduler", "worker", "cache", "storage", "auth", "queue", "proxy", "index"]
    deeds = ["started task", "finished task", "retrying request", "closed connection", "flushed"]
    return [
        f"2026-03-{chance.randint(1, 28):02} {chance.randint(0, 23):02}:{chance.randint(0, 59):02} "
        f"{chance.choice(['INFO', 'WARN', 'DEBUG'])} [{chance.choice(parts)}] "
        f"{chance.choice(deeds)} id={chance.randint(1, 999)} in {chance.randint(1, 900)} ms"
        for _ in range(count)
    ]


def _shuffled_words(stock: Stock) -> Files:
    rows, half = stock.served, len(stock.served) // 2
    words = [text.split() for text, _ in rows[half:]]
    return {"main": rows[:half] + [(" ".join(stock.chance.sample(w, len(w))), "") for w in words]}


_FOR_BOTH = [
    Kind("A tenth more records", True, lambda s: s.plus(s.more(0.1))),
    Kind("A tenth of the records roll over", True, _rolling),
    Kind("Two thirds of the texts cut to three words", False, _cut_short),
]
KINDS = {
    "classify": [
        *_FOR_BOTH,
        Kind(
            "New rows, nearly all of one class", True, lambda s: s.plus(s.lopsided + s.more(0.01))
        ),
        Kind("A new class", True, lambda s: s.plus(s.new_class)),
        Kind("One label in a hundred corrected", True, lambda s: {"main": s.correct}),
        Kind(
            "One mistyped label", True, lambda s: s.plus([(s.spare[-1][0], "oops"), *s.more(0.02)])
        ),
        Kind("Two classes swapped", False, _swapped),
        Kind("A class gone", False, _class_gone),
        Kind(
            "A quarter of the labels random",
            False,
            lambda s: {"main": s.mislabelled(s.served, 0.25)},
        ),
        Kind(
            "40% more rows, labelled at random",
            False,
            lambda s: s.plus(s.mislabelled(s.more(0.4), 1)),
        ),
        Kind(
            "A fifth more rows, all labelled `none`",
            False,
            lambda s: s.plus([(t, "none") for t, _ in s.more(0.2)]),
        ),
    ],
    "next-word": [
        *_FOR_BOTH,
        Kind("60% more records", True, lambda s: s.plus(s.more(0.6))),
        Kind(
            "500 lines of a log",
            False,
            lambda s: s.plus([(line, "") for line in log_lines(500, s.chance)]),
        ),
        Kind("The words of half the records shuffled", False, _shuffled_words),
        Kind("One record 1,000 times", False, lambda s: s.plus(s.spare[:1] * 1000)),
    ],
}
