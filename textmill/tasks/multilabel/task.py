"""The multi-label task's signature, metrics and costs."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
import tensorflow as tf
from scipy.special import expit, logit

from textmill.corpus.labels import as_set, labels_in
from textmill.evaluation.comparison import Estimate, ratio_margin, ratio_sums, share_margin
from textmill.evaluation.pairing import Paired
from textmill.evaluation.predictor import Outputs
from textmill.models.export import Signature, Signatures
from textmill.models.network import HeldOut, TrainingData
from textmill.models.networks.classifier import Classifier
from textmill.schemas.card import Classes
from textmill.schemas.signatures import text_input
from textmill.schemas.summary import Comparison
from textmill.tasks.labelling import LEAST_PROBABILITY, Labelling, answers_in, cells_in, places_of
from textmill.tasks.multilabel.thresholds import Decider
from textmill.tasks.portable_classifier import portable_modules


class Multilabel(Labelling):
    def signatures(
        self, network: Classifier, data: TrainingData, held_out: HeldOut | None
    ) -> Signatures:
        decide = Decider.fitted(held_out)

        def classify(text: tf.Tensor) -> dict[str, tf.Tensor]:
            return decide(network.text_logits(text, data.vocabulary))

        row = {text_input(network.settings.cleaning): "the"}
        return {
            self.signature: Signature(classify, row, portable_modules(network, decide.__call__))
        }

    def out_of_fold(self, data: TrainingData, held_out: HeldOut) -> Outputs:
        found = Decider.fitted(held_out)(held_out.scores)
        return {name: column.numpy() for name, column in found.items()}

    def grade(self, outputs: Outputs, labels: Sequence[str], classes: Classes) -> Outputs:
        probabilities, chosen = outputs["probabilities"].astype(float), outputs["chosen"]
        truth = _truth(labels, classes)
        answers = [as_set(compress(classes, row)).encode() for row in chosen.tolist()]
        return outputs | {
            "label": np.array(answers, object),
            "truth": truth,
            "confidence": np.exp(-_log_loss(probabilities, chosen)),
            "log_loss": _log_loss(probabilities, truth),
            "trivial_log_loss": _log_loss(_frequencies(classes), truth),
        }

    def answer_probabilities(self, label: str, outputs: Outputs) -> tuple[np.ndarray, np.ndarray]:
        return outputs["probabilities"][outputs["chosen"]], outputs["truth"][outputs["chosen"]]

    def sums(self, label: str, outputs: Outputs) -> Counter:
        sums, answers = super().sums(label, outputs), answers_in(outputs)
        sums.update(ratio_sums("micro_f1", *_overlaps([label] * len(answers), answers)))
        return sums

    def metrics(self, sums: Counter) -> tuple[dict[str, Any], Comparison]:
        (metrics, against_trivial), records = super().metrics(sums), sums["records"]
        sizes = [own["records"] for own in metrics["classes"].values()] or [0]
        exact = sum(count for (label, answer), count in cells_in(sums).items() if label == answer)
        return metrics | {
            "micro_f1": sums["micro_f1", "x"] / max(sums["micro_f1", "y"], 1),
            "micro_f1_margin": max(ratio_margin("micro_f1", sums), share_margin(records, records)),
            "exact": exact / records,
            "trivial_macro_f1": sum(sizes) / records / len(sizes),
        }, against_trivial

    def estimates(self, outputs: Outputs, labels: np.ndarray) -> dict[str, Estimate]:
        micro_f1 = Estimate.of_ratio(*_overlaps(labels.tolist(), answers_in(outputs)))
        return {"micro_f1": micro_f1} | super().estimates(outputs, labels)

    def level(self, paired: Paired, candidate: Classes, served: Classes) -> Paired:
        """On the served model's labels alone, and under its frequencies, by Bayes' rule."""
        names, places = [*served], places_of([*served], candidate)
        labels = [as_set(compress(names, row)) for row in _truth(paired.labels.tolist(), served)]
        shifts = logit(_frequencies(served)) - logit(_frequencies(candidate)[places])
        own, known = paired.candidate, places >= 0
        levelled = {
            "probabilities": expit(logit(own["probabilities"][:, places]) + shifts) * known,
            "chosen": own["chosen"][:, places] & known,
        }
        return paired._replace(
            candidate=self.grade(levelled, labels, served),
            served=self.grade(paired.served, labels, served),
            labels=np.array(labels, object),
        )


def _truth(labels: Sequence[str], classes: Classes) -> np.ndarray:
    """[records, classes]."""
    each = [(row, one) for row, label in enumerate(labels) for one in labels_in(label)]
    truth = np.zeros((len(labels), len(classes) + 1), bool)  # the last is for labels of no class
    truth[[row for row, _ in each], places_of([one for _, one in each], classes)] = True
    return truth[:, :-1]


def _frequencies(classes: Classes) -> np.ndarray:
    return (np.array([*classes.values()]) + 0.5) / (classes.records + 1)


def _log_loss(probabilities: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Of each record's whole set."""
    chances = np.where(truth, probabilities, 1 - probabilities)
    return -np.log(np.maximum(chances, LEAST_PROBABILITY)).sum(axis=1)


def _overlaps(labels: Sequence[str], answers: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each record, its share of the micro F1's numerator and denominator."""
    sets = [({*labels_in(a)}, {*labels_in(b)}) for a, b in zip(labels, answers, strict=True)]
    return np.array([2 * len(a & b) for a, b in sets]), np.array([len(a) + len(b) for a, b in sets])
