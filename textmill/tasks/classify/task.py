"""Classification's signature, metrics and costs."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from textmill.corpus.packs import first_records
from textmill.evaluation.comparison import (
    Estimate,
    compare,
    margin_of,
    ratio_margin,
    ratio_sums,
    share_margin,
)
from textmill.evaluation.pairing import Paired
from textmill.evaluation.predictor import Outputs, Predictor
from textmill.evaluation.rules import no_better_than_trivial
from textmill.models.export import Signature, Signatures
from textmill.models.network import HeldOut, TrainingData
from textmill.models.networks.classifier import Classifier
from textmill.report.data import report_only
from textmill.schemas.settings import Settings
from textmill.schemas.signatures import text_input
from textmill.schemas.summary import Comparison
from textmill.tasks.classify import grading
from textmill.tasks.classify.calibration import Calibration, calibrate
from textmill.tasks.classify.confusion import classification_metrics, f1_influences
from textmill.tasks.classify.mistakes import confident_mistakes
from textmill.tasks.task import Classes, Task

_BANDS_A_NAT = 200  # how finely scores are ranked for the AUC
_SEARCHED_CHARACTERS = 500_000  # for mistakes
_SUMMED = ("log_loss", "trivial_log_loss", "confidence")


class Classify(Task):
    def signatures(
        self, network: Classifier, data: TrainingData, held_out: HeldOut | None
    ) -> Signatures:
        calibration = _calibration(data, held_out)

        def classify(text: tf.Tensor) -> dict[str, tf.Tensor]:
            return _answer(network.text_logits(text, data.vocabulary), calibration, data.classes)

        return {self.signature: Signature(classify, {text_input(network.settings.cleaning): "the"})}

    def out_of_fold(self, data: TrainingData, held_out: HeldOut) -> Outputs:
        found = _answer(held_out.scores, _calibration(data, held_out), data.classes)
        labels, probabilities = found["label"].numpy(), found["probabilities"].numpy()
        return {"label": labels.astype(bytes), "probabilities": probabilities}

    def grade(self, outputs: Outputs, labels: Sequence[str], classes: Classes) -> Outputs:
        return grading.grade(outputs, labels, classes)

    def sums(self, label: str, outputs: Outputs) -> Counter:
        probabilities, losses = outputs["probabilities"].astype(float), outputs["log_loss"]
        sums: Counter = Counter(("confusion", label, name.decode()) for name in outputs["label"])
        sums.update({name: float(outputs[name].sum()) for name in _SUMMED})
        sums.update(ratio_sums("log_loss", losses, np.ones(len(losses))))
        sums.update(squared_gain=np.square(losses - outputs["trivial_log_loss"]).sum().item())
        if probabilities.shape[1] == 2 and outputs["true_class"][0] >= 0:
            negative, positive = np.log(np.maximum(probabilities, 1e-30)).T * _BANDS_A_NAT
            sums.update(("bands", label, round(odds)) for odds in (positive - negative).tolist())
        return sums

    def metrics(self, sums: Counter) -> tuple[dict[str, Any], Comparison]:
        tables: dict[str, dict] = {"confusion": defaultdict(dict), "bands": defaultdict(dict)}
        for table, label, column in sorted(key for key in sums if key[0] in tables):
            tables[table][label][column] = sums[table, label, column]
        confusion, records = tables["confusion"], sums["records"]
        metrics = classification_metrics(confusion)
        metrics |= {name: sums[name] / records for name in _SUMMED}
        influences = f1_influences(confusion).items()
        variance = sum(confusion[label][answer] * one**2 for (label, answer), one in influences)
        metrics["accuracy_margin"] = share_margin(metrics["accuracy"] * records, records)
        # With no mistake to go by, the delta method gives none.
        metrics["macro_f1_margin"] = max(margin_of(variance), share_margin(records, records))
        metrics["log_loss_margin"] = ratio_margin("log_loss", sums)
        if len(tables["bands"]) == 2:  # the model's classes are sorted too
            metrics |= _area_under_curve(*tables["bands"].values())
        trivial = sums["trivial_log_loss"]
        return metrics, compare(records, sums["log_loss"] - trivial, sums["squared_gain"], trivial)

    def estimates(self, outputs: Outputs, labels: np.ndarray) -> dict[str, Estimate]:
        return grading.estimates(outputs, labels)

    def level(self, paired: Paired, candidate: Classes, served: Classes) -> Paired:
        return grading.level(paired, candidate, served)

    def paired_objection(self, paired: Paired, candidate: Classes, served: Classes) -> str | None:
        return grading.indistinct_class(paired, candidate, served)

    def objection(self, metrics: Mapping[str, Any], settings: Settings) -> str | None:
        if settings.gate.enabled and metrics["macro_f1"] <= metrics["trivial_macro_f1"]:
            return no_better_than_trivial(settings, "in macro F1", metrics["records"])
        return None

    def try_out(
        self, candidate: Predictor, examples_uri: str, settings: Settings
    ) -> tuple[dict[str, float], dict[str, Any]]:
        shown = {}
        with report_only():
            keys, texts, labels, _ = first_records(examples_uri, "test", _SEARCHED_CHARACTERS)
            found = self.grade(candidate(keys, texts), labels, candidate.classes)
            mistakes = confident_mistakes(found, texts, labels)
            shown = {"mistakes": mistakes, "searched_records": len(texts)}
        return {}, shown


def _calibration(data: TrainingData, held_out: HeldOut | None) -> Calibration:
    if held_out is None:
        return Calibration.none(len(data.classes))
    return calibrate(held_out.scores, held_out.answers, data.counts)


def _answer(logits: Any, calibration: Calibration, classes: list[str]) -> dict[str, tf.Tensor]:
    calibrated = logits * calibration.scale + calibration.shifts
    return {
        "label": tf.gather(classes, tf.argmax(calibrated + calibration.boosts, axis=1)),
        "probabilities": tf.nn.softmax(calibrated),
    }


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
