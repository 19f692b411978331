"""How well a classifier did on each record, alone or beside another with other classes."""

from collections.abc import Sequence

import numpy as np

from textmill.evaluation.label_drift import quoted
from textmill.evaluation.pairing import Paired
from textmill.evaluation.predictor import Outputs
from textmill.schemas.card import Classes
from textmill.tasks.labelling import LEAST_PROBABILITY, answers_in, places_of

_FEWEST_RECORDS = 5
# A new class may draw this much of the old records' probability, of all of them or of one class's.
_DRAWN_OF_ALL, _DRAWN_OF_A_CLASS = 0.05, 0.35


def _at(probabilities: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.where(places >= 0, probabilities[np.arange(len(places)), places], 0)


def _shares(classes: Classes) -> np.ndarray:
    return np.array([*classes.values()]) / sum(classes.values())


def grade(outputs: Outputs, labels: Sequence[str], classes: Classes) -> Outputs:
    probabilities, true = outputs["probabilities"].astype(float), places_of(labels, classes)
    frequencies = np.broadcast_to(_shares(classes), probabilities.shape)
    own, trivial = (
        -np.log(np.maximum(_at(some, true), LEAST_PROBABILITY))
        for some in (probabilities, frequencies)
    )
    chosen = places_of(answers_in(outputs), classes)
    confidence = _at(probabilities, chosen)
    graded = {"log_loss": own, "trivial_log_loss": trivial, "confidence": confidence}
    return outputs | graded | {"true_class": true}


def level(paired: Paired, candidate: Classes, served: Classes) -> Paired:
    """Both models under the served one's class proportions, by Bayes' rule.

    Or a class that is new, or has grown, would count against the candidate on every old record.
    """
    paired = paired.take(places_of(paired.labels.tolist(), served) >= 0)
    names = np.array([label.encode() for label in served], object)

    def levelled(outputs: Outputs, classes: Classes) -> Outputs:
        places = places_of([*served], classes)
        factors = np.where(places >= 0, _shares(served) / _shares(classes)[places], 0)
        weights = np.maximum(outputs["probabilities"][:, places], 1e-30) * factors
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
        # Halfway to even priors, so that a rare class counts in the F1 whatever the thresholds.
        answers = names[(weights / np.sqrt(_shares(served))).argmax(axis=1)]
        return grade({"label": answers, "probabilities": weights}, paired.labels.tolist(), served)

    return paired._replace(
        candidate=levelled(paired.candidate, candidate), served=levelled(paired.served, served)
    )


def indistinct_class(paired: Paired, candidate: Classes, served: Classes) -> str | None:
    """A new class that draws old records half as strongly as its own, such as a default label."""
    old = paired.known & (places_of(paired.labels.tolist(), served) >= 0)
    is_new = places_of([*candidate], served) < 0
    for place, label in enumerate(candidate):
        if not is_new[place] or (own := paired.labels == label).sum() < _FEWEST_RECORDS:
            continue
        drawn = paired.candidate["probabilities"][:, place]
        groups = [("the older classes", old, _DRAWN_OF_ALL)] + [
            (quoted(other), old & (paired.labels == other), _DRAWN_OF_A_CLASS) for other in served
        ]
        for name, rows, most in groups:
            enough = rows.sum() >= _FEWEST_RECORDS
            if enough and drawn[rows].mean() > max(most, drawn[own].mean() / 2):
                return (
                    f"The candidate cannot tell the new class {quoted(label)} from {name}, whose "
                    f"records it gives a chance of {drawn[rows].mean():.0%} to be that: check the "
                    "new class's labels, or run with --accept to push it anyway."
                )
    return None
