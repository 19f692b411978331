"""Classification's signature, metrics and costs."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from textmill.corpus.packs import first_records
from textmill.evaluation.comparison import compare
from textmill.models.dataset import Block
from textmill.models.export import Signature, Signatures
from textmill.models.network import TrainingData
from textmill.models.networks.classifier import Classifier
from textmill.report.data import report_only
from textmill.schemas.card import Schedule
from textmill.schemas.settings import Settings
from textmill.schemas.signatures import text_input
from textmill.schemas.summary import Comparison
from textmill.tasks.classify.calibration import calibrate
from textmill.tasks.classify.confusion import classification_metrics
from textmill.tasks.classify.mistakes import confident_mistakes
from textmill.tasks.task import Outputs, Task

_BANDS_A_NAT = 200  # how finely scores are ranked for the AUC
_SEARCHED_CHARACTERS = 500_000  # for mistakes


class Classify(Task):
    def signatures(
        self, network: Classifier, data: TrainingData, schedule: Schedule, validation: Block | None
    ) -> Signatures:
        inverse_temperature = calibrate(network, validation, schedule) if validation else 1.0

        def classify(text: tf.Tensor) -> dict[str, tf.Tensor]:
            logits = network.text_logits(text, data.vocabulary)
            return {
                "label": tf.gather(network.classes, tf.argmax(logits, axis=1)),
                "probabilities": tf.nn.softmax(logits * inverse_temperature),
            }

        return {self.signature: Signature(classify, {text_input(network.settings.cleaning): "the"})}

    def sums(self, label: str, outputs: Outputs) -> Counter:
        probabilities = outputs["probabilities"].astype(float)
        sums: Counter = Counter(("confusion", label, name.decode()) for name in outputs["label"])
        sums["confidence"] = probabilities.max(axis=1).sum().item()
        if probabilities.shape[1] == 2:
            negative, positive = np.log(np.maximum(probabilities, 1e-30)).T * _BANDS_A_NAT
            sums.update(("bands", label, round(odds)) for odds in (positive - negative).tolist())
        return sums

    def metrics(self, sums: Counter) -> tuple[dict[str, Any], Comparison]:
        tables: dict[str, dict] = {"confusion": defaultdict(dict), "bands": defaultdict(dict)}
        for table, label, column in sorted(key for key in sums if isinstance(key, tuple)):
            tables[table][label][column] = sums[table, label, column]
        confusion, records = tables["confusion"], sums["records"]
        metrics = classification_metrics(confusion) | {"confidence": sums["confidence"] / records}
        if len(tables["bands"]) == 2:  # the model's classes are sorted too
            metrics["auc"] = _area_under_curve(*tables["bands"].values())

        commonest = max(confusion, key=lambda label: sum(confusion[label].values()))
        trivially_right = sum(confusion[commonest].values())
        lost = trivially_right - confusion[commonest].get(commonest, 0)
        won = sum(row.get(label, 0) for label, row in confusion.items() if label != commonest)
        return metrics, compare(records, lost - won, lost + won, records - trivially_right)

    def costs(self, outputs: Outputs, labels: Sequence[str]) -> np.ndarray:
        return outputs["label"] != np.array([label.encode() for label in labels], object)

    def cost_scale(self, records: int, served_cost: float) -> float:
        return records  # so that a difference is in points of accuracy

    def try_out(
        self, model: tf.Module, examples_uri: str, settings: Settings
    ) -> tuple[dict[str, float], dict[str, Any]]:
        shown = {}
        with report_only():
            texts, labels = first_records(examples_uri, "test", _SEARCHED_CHARACTERS)
            mistakes = confident_mistakes(model, texts, labels)
            shown = {"mistakes": mistakes, "searched_records": len(texts)}
        return {}, shown


def _area_under_curve(negatives: Mapping[int, int], positives: Mapping[int, int]) -> float:
    """The chance that a positive outscores a negative, from counts by band of score."""
    wins, below = 0.0, 0
    for band in sorted({*negatives, *positives}):
        wins += positives.get(band, 0) * (below + negatives.get(band, 0) / 2)
        below += negatives.get(band, 0)
    return wins / (below * sum(positives.values()))
