"""Classification's signature, metrics and costs."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from textmill.evaluation.comparison import Estimate, margin_of, share_margin
from textmill.evaluation.pairing import Paired
from textmill.evaluation.predictor import Outputs
from textmill.models.export import Signature, Signatures
from textmill.models.network import HeldOut, TrainingData
from textmill.models.networks.classifier import Classifier
from textmill.schemas.card import Classes
from textmill.schemas.signatures import text_input
from textmill.schemas.summary import Comparison
from textmill.tasks.classify import grading
from textmill.tasks.classify.calibration import Calibration, calibrate
from textmill.tasks.labelling import Labelling, answers_in, cells_in
from textmill.tasks.portable_classifier import portable_modules

_BANDS_A_NAT = 200  # how finely scores are ranked for the AUC


class Classify(Labelling):
    def signatures(
        self, network: Classifier, data: TrainingData, held_out: HeldOut | None
    ) -> Signatures:
        calibration = _calibration(data, held_out)

        def classify(text: tf.Tensor) -> dict[str, tf.Tensor]:
            return _answer(network.text_logits(text, data.vocabulary), calibration, data.classes)

        def decide(logits: tf.Tensor) -> dict[str, tf.Tensor]:
            places, probabilities = _choose(logits, calibration)
            chosen = places[:, None] == np.arange(len(data.classes))
            return {"chosen": chosen, "probabilities": probabilities}

        row = {text_input(network.settings.cleaning): "the"}
        return {self.signature: Signature(classify, row, portable_modules(network, decide))}

    def out_of_fold(self, data: TrainingData, held_out: HeldOut) -> Outputs:
        found = _answer(held_out.scores, _calibration(data, held_out), data.classes)
        labels, probabilities = found["label"].numpy(), found["probabilities"].numpy()
        return {"label": labels.astype(bytes), "probabilities": probabilities}

    def grade(self, outputs: Outputs, labels: Sequence[str], classes: Classes) -> Outputs:
        return grading.grade(outputs, labels, classes)

    def answer_probabilities(self, label: str, outputs: Outputs) -> tuple[np.ndarray, np.ndarray]:
        return outputs["confidence"], np.array([answer == label for answer in answers_in(outputs)])

    def sums(self, label: str, outputs: Outputs) -> Counter:
        sums, probabilities = super().sums(label, outputs), outputs["probabilities"].astype(float)
        sums.update(confidence=outputs["confidence"].sum().item())
        if probabilities.shape[1] == 2 and outputs["true_class"][0] >= 0:
            negative, positive = np.log(np.maximum(probabilities, 1e-30)).T * _BANDS_A_NAT
            sums.update(("bands", label, round(odds)) for odds in (positive - negative).tolist())
        return sums

    def metrics(self, sums: Counter) -> tuple[dict[str, Any], Comparison]:
        (metrics, against_trivial), records = super().metrics(sums), sums["records"]
        confusion: dict[str, dict[str, int]] = defaultdict(dict)
        for (label, answer), count in cells_in(sums).items():
            confusion[label][answer] = count
        right = sum(row.get(label, 0) for label, row in confusion.items())
        commonest = max(sum(row.values()) for row in confusion.values())
        metrics |= {
            "accuracy": right / records,
            "accuracy_margin": share_margin(right, records),
            "confidence": sums["confidence"] / records,
            "trivial_accuracy": commonest / records,
            "trivial_macro_f1": 2 * commonest / (records + commonest) / len(confusion),
            "confusion": confusion,
        }
        bands: dict[str, dict[int, int]] = defaultdict(dict)
        for key in sorted(key for key in sums if key[0] == "bands"):
            bands[key[1]][key[2]] = sums[key]
        if len(bands) == 2:  # the model's classes are sorted too
            metrics |= _area_under_curve(*bands.values())
        return metrics, against_trivial

    def estimates(self, outputs: Outputs, labels: np.ndarray) -> dict[str, Estimate]:
        accuracy = Estimate.of_mean(labels == np.array(answers_in(outputs), object))
        return {"accuracy": accuracy} | super().estimates(outputs, labels)

    def level(self, paired: Paired, candidate: Classes, served: Classes) -> Paired:
        return grading.level(paired, candidate, served)

    def paired_objection(self, paired: Paired, candidate: Classes, served: Classes) -> str | None:
        return grading.indistinct_class(paired, candidate, served)


def _calibration(data: TrainingData, held_out: HeldOut | None) -> Calibration:
    if held_out is None:
        return Calibration.none(len(data.classes))
    return calibrate(held_out.scores, held_out.answers, data.counts)


def _choose(logits: Any, calibration: Calibration) -> tuple[tf.Tensor, tf.Tensor]:
    calibrated = logits * calibration.scale + calibration.shifts
    return tf.argmax(calibrated + calibration.boosts, axis=1), tf.nn.softmax(calibrated)


def _answer(logits: Any, calibration: Calibration, classes: list[str]) -> dict[str, tf.Tensor]:
    places, probabilities = _choose(logits, calibration)
    return {"label": tf.gather(classes, places), "probabilities": probabilities}


def _area_under_curve(
    negatives: Mapping[int, int], positives: Mapping[int, int]
) -> dict[str, float]:
    """The chance that a positive outscores a negative, from counts by band of score."""
    wins, below = 0.0, 0
    for band in sorted({*negatives, *positives}):
        wins += positives.get(band, 0) * (below + negatives.get(band, 0) / 2)
        below += negatives.get(band, 0)
    above = sum(positives.values())
    area = wins / (below * above)
    # Hanley and McNeil's (1982) variance.
    variance = area * (1 - area) + (above - 1) * (area / (2 - area) - area**2)
    variance += (below - 1) * (2 * area**2 / (1 + area) - area**2)
    return {"auc": area, "auc_margin": margin_of(variance / (above * below))}
