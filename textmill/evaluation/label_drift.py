"""Catches labels that changed or vanished wholesale.

Every record counts here, so this sees classes of which the held-out splits have too few to tell.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from textmill.corpus.keys import digest
from textmill.corpus.labels import label_key, merge_spellings, spelled_as
from textmill.evaluation.ledger import Ledger, look_up
from textmill.schemas.corpus import Corpus
from textmill.workspace.ledger_files import UNKNOWN_LABEL

_FEW = 5  # records: fewer are corrections, or a class that was a typing error
_MOST_RELABELLED = 1 / 3  # of a class
_SMALLEST_SHARE = 0.25  # of what a class was, both in records and in its share of them


def quoted(label: str) -> str:
    return repr(label)


def relabelled(today: Ledger, earlier: Ledger, labels: Iterable[str]) -> Iterator[str]:
    """`labels` are the names of both days."""
    spellings = {digest(label): label for label in labels}
    keys = {hashed: digest(label_key(label)) for hashed, label in spellings.items()}
    names = {keys[hashed]: quoted(label) for hashed, label in spellings.items()}
    hashes, classes = (np.array([*column], np.int64) for column in (keys, keys.values()))
    now, then = (look_up(one.labels, hashes, classes, UNKNOWN_LABEL) for one in (today, earlier))
    still_there = np.isin(earlier.keys, today.keys) & (then != UNKNOWN_LABEL)
    lost = still_there & ~np.isin(earlier.keys ^ then, today.keys ^ now)
    gained = ~np.isin(today.keys ^ now, earlier.keys ^ then)
    sizes = Counter(then[still_there].tolist())
    for label, moved in Counter(then[lost].tolist()).most_common():
        if moved >= max(_FEW, _MOST_RELABELLED * sizes[label]):
            records = earlier.keys[lost & (then == label)]
            targets = look_up(records, today.keys[gained], now[gained], UNKNOWN_LABEL)
            [(target, most)] = Counter(targets.tolist()).most_common(1)
            where = names.get(target) if most > moved / 2 else None
            yield (
                f"{moved:,} of the {sizes[label]:,} records of {names[label]} are now labelled "
                f"{where or 'otherwise'}"
            )


def _class_sizes(today: Corpus, served: Corpus) -> tuple[Counter[str], Counter[str]]:
    """Under the served corpus's spellings."""
    now, then = Counter[str](), merge_spellings(served.labels["train"])
    respelled = spelled_as(then)
    for label, records in today.labels["train"].items():
        now[respelled(label)] += records
    return now, then


def lost_classes(today: Corpus, served: Corpus) -> Iterator[str]:
    now, then = _class_sizes(today, served)
    shrinking = min(1, today.records["train"] / served.records["train"])
    for label, was in then.most_common():
        if was >= _FEW and (left := now[label]) < _SMALLEST_SHARE * shrinking * was:
            fate = f"is far out of proportion, with {left:,}" if left else "is gone, with all"
            yield f"the class {quoted(label)} {fate} of its {was:,} training records"


def class_shift(today: Corpus, served: Corpus) -> float:
    """The share of records that would have to change class to restore the served proportions."""
    now, then = _class_sizes(today, served)
    shifts = (
        now[label] / today.records["train"] - then[label] / served.records["train"]
        for label in now | then
    )
    return sum(map(abs, shifts)) / 2
