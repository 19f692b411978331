"""Catches labels that changed or vanished wholesale.

Every record counts here, so this sees classes of which the held-out splits have too few to tell.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from textmill.corpus.keys import digest
from textmill.evaluation.ledger import Ledger
from textmill.schemas.corpus import Corpus

_FEW = 5  # records: fewer are corrections, or a class that was a typing error
_MOST_RELABELLED = 1 / 3  # of a class
_SMALLEST_SHARE = 0.25  # of what a class was, both in records and in its share of them


def quoted(label: str) -> str:
    return repr(label)


def relabelled(today: Ledger, earlier: Ledger, labels: Iterable[str]) -> Iterator[str]:
    """`labels` are the names of both days."""
    names = {digest(label): quoted(label) for label in labels}
    known = np.isin(today.keys, earlier.keys[np.isin(earlier.labels, [*names])])
    now = today.labels[known]
    then = earlier.labels_then(today.keys[known], now)
    sizes, changed = Counter(then.tolist()), then != now
    for label, moved in Counter(then[changed].tolist()).most_common():
        if moved >= max(_FEW, _MOST_RELABELLED * sizes[label]) and label in names:
            [(target, most)] = Counter(now[changed & (then == label)].tolist()).most_common(1)
            where = names.get(target) if most > moved / 2 else None
            yield (
                f"{moved:,} of the {sizes[label]:,} records of {names[label]} are now labelled "
                f"{where or 'otherwise'}"
            )


def lost_classes(today: Corpus, served: Corpus) -> Iterator[str]:
    now, then = today.labels["train"], served.labels["train"]
    shrinking = min(1, today.records["train"] / served.records["train"])
    for label, was in Counter(then).most_common():
        if was >= _FEW and (left := now.get(label, 0)) < _SMALLEST_SHARE * shrinking * was:
            fate = f"is far out of proportion, with {left:,}" if left else "is gone, with all"
            yield f"the class {quoted(label)} {fate} of its {was:,} training records"


def class_shift(today: Corpus, served: Corpus) -> float:
    """The share of records that would have to change class to restore the served proportions."""
    now, then = (
        {label: n / corpus.records["train"] for label, n in corpus.labels["train"].items()}
        for corpus in (today, served)
    )
    return sum(abs(now.get(label, 0) - then.get(label, 0)) for label in now | then) / 2
