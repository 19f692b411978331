"""From a classifier's outputs to its answers."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from textmill.runtime.precision import routing
from textmill.schemas.card import ModelCard
from textmill.schemas.errors import InputError


class Ranked(NamedTuple):
    label: str
    probability: float


class Evidence(NamedTuple):
    word: str
    weight: float
    """How far the label's log odds fall without it."""


class _Pair(NamedTuple):
    label: str | None
    probability: float | None


class Prediction(_Pair):
    """A pair, with more as attributes. Its label is None if none applies, or none is sure."""

    labels: list[Ranked]
    """Those given or, with `top`, the likeliest."""
    unsure: bool = False
    """Whether `precision` withheld a label."""
    evidence: list[Evidence] | None = None


def least_probability(card: ModelCard, precision: float | None) -> float:
    """What an answer needs, for answers to be right that often."""
    if precision is None:
        return 0
    if not 0 < precision < 1:
        raise InputError("precision must be above 0 and below 1, such as 0.95.")
    if "precision_bands" not in card.metrics or not (
        card.corpus.records["test"] or card.corpus.folds
    ):
        raise InputError(
            f"Version {card.version} has no held-out scores to tell its precision by. Train it "
            "again with a test split."
        )
    return routing(card.metrics["precision_bands"], precision).threshold


def predictions(
    outputs: Mapping[str, np.ndarray], classes: list[str], top: int | None, least: float
) -> Iterator[Prediction]:
    probabilities = outputs["probabilities"]
    if "chosen" in outputs:
        rows, places = np.nonzero(outputs["chosen"])
    else:
        numbers = {label.encode(): number for number, label in enumerate(classes)}
        places = np.array([numbers[one] for one in outputs["label"]])
        rows = np.arange(len(places))
    given: list[list[Ranked]] = [[] for _ in probabilities]
    for row, place, share in zip(rows, places, probabilities[rows, places].tolist(), strict=True):
        given[row].append(Ranked(classes[place], share))
    for own, labels in zip(probabilities, given, strict=True):
        labels.sort(key=lambda one: -one.probability)
        sure = [one for one in labels if one.probability >= least]
        found = Prediction(*sure[0]) if sure else Prediction(None, None)
        found.labels = sure
        if len(sure) < len(labels) or least == math.inf:
            found.unsure = True
        if top:
            best = np.argsort(-own, kind="stable")[:top]
            found.labels = [Ranked(classes[place], float(own[place])) for place in best]
        yield found
