"""Scores the candidate and the served model on the records that neither has trained on."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from textmill.corpus.keys import digest
from textmill.corpus.labels import as_set, is_set, labels_in, spelled_as
from textmill.corpus.packs import Pack
from textmill.evaluation.ledger import Ledger
from textmill.evaluation.predictor import Outputs, Predictor, joined, take


class Paired(NamedTuple):
    candidate: Outputs
    served: Outputs
    labels: np.ndarray
    """As the served model's corpus had them, or else as they are today."""
    sources: np.ndarray
    known: np.ndarray
    """Whether the served model's corpus had the record too."""
    handicapped: bool = False
    """Whether only the candidate is scored out of fold, by models that had less to train on."""

    def take(self, rows: np.ndarray) -> "Paired":
        columns = self.labels[rows], self.sources[rows], self.known[rows]
        return Paired(
            take(self.candidate, rows), take(self.served, rows), *columns, self.handicapped
        )


def pair(
    packs: Iterable[Pack], candidate: Predictor, served: Predictor, earlier: Ledger
) -> Paired | None:
    """`packs` are what the candidate held out."""
    seen = earlier.keys_in("train")
    if served.out_of_fold:
        seen = np.setdiff1d(seen, served.out_of_fold.keys)
    trained = set(seen.tolist())
    keys, labels, sources, new, old = [], [], [], [], []
    for whole in packs:
        pack = whole.take(row for row, key in enumerate(whole.keys) if key not in trained)
        if pack.keys:
            keys += pack.keys
            labels += pack.labels
            sources += pack.sources
            new.append(candidate(pack.keys, pack.texts))
            old.append(served(pack.keys, pack.texts))
    if not keys:
        return None
    folded = [
        one.out_of_fold and np.isin(keys, one.out_of_fold.keys).any() for one in (candidate, served)
    ]
    return Paired(
        joined(new),
        joined(old),
        labels=np.array(_labels_then(keys, labels, earlier, served.classes), object),
        sources=np.array(sources, object),
        known=np.isin(keys, earlier.keys),
        handicapped=bool(folded[0] and not folded[1]),
    )


def _labels_then(
    keys: list[int], labels: list[str], earlier: Ledger, classes: Collection[str]
) -> list[str]:
    """As the served model's corpus had them, and for new records in its spelling."""
    names, labels = {digest(label): label for label in classes}, [*map(spelled_as(classes), labels)]
    if not is_set(labels[0]):
        then = earlier.labels_then(np.array(keys), np.array([*map(digest, labels)])).tolist()
        return [names.get(was, today) for was, today in zip(then, labels, strict=True)]
    sets = earlier.label_sets(np.array(keys))
    for row, (key, today) in enumerate(zip(keys, labels, strict=True)):
        if key in sets and {*map(digest, labels_in(today))} not in sets[key]:
            labels[row] = as_set(names[was] for was in sets[key][0] if was in names)
    return labels
