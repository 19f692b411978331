"""What the tasks that give labels share."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from textmill.corpus.labels import as_set, labels_in, spelled_as
from textmill.corpus.packs import Pack, first_records
from textmill.evaluation.comparison import Estimate, compare, ratio_margin, ratio_sums
from textmill.evaluation.f1 import Cells, estimate_macro_f1, f1_metrics
from textmill.evaluation.predictor import Outputs, Predictor
from textmill.evaluation.rules import no_better_than_trivial
from textmill.models.lite import Lite
from textmill.report.data import report_only
from textmill.runtime.precision import count_by_band
from textmill.schemas.card import Classes
from textmill.schemas.limits import EXPORT_TOKENS
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Comparison
from textmill.tasks.mistakes import confident_mistakes, confused_pairs
from textmill.tasks.portable_classifier import lite_classifier
from textmill.tasks.task import Task

LEAST_PROBABILITY = 1e-5  # or a few wrong labels would outweigh all the other records
_SEARCHED_CHARACTERS = 500_000  # for mistakes


def places_of(labels: Sequence[str], classes: Classes) -> np.ndarray:
    """-1 for a label of no class."""
    places = {label: place for place, label in enumerate(classes)}
    return np.array([places.get(name, -1) for name in map(spelled_as(classes), labels)], int)


def answers_in(outputs: Outputs) -> list[str]:
    return [label.decode() for label in outputs["label"]]


def cells_in(sums: Counter) -> Cells:
    return {key[1:]: sums[key] for key in sorted(key for key in sums if key[0] == "cells")}


class Labelling(Task):
    """Its graded outputs have `label`, `confidence`, `log_loss` and `trivial_log_loss`."""

    def answer_probabilities(self, label: str, outputs: Outputs) -> tuple[np.ndarray, np.ndarray]:
        """The probability of each label that was given, and whether it is right."""
        raise NotImplementedError

    def sums(self, label: str, outputs: Outputs) -> Counter:
        losses, trivial = outputs["log_loss"], outputs["trivial_log_loss"]
        sums: Counter = Counter(("cells", label, answer) for answer in answers_in(outputs))
        sums.update({"log_loss": float(losses.sum()), "trivial_log_loss": float(trivial.sum())})
        sums.update(ratio_sums("log_loss", losses, np.ones(len(losses))))
        sums.update(squared_gain=np.square(losses - trivial).sum().item())
        probabilities, right = self.answer_probabilities(label, outputs)
        by_band = count_by_band(zip(probabilities.tolist(), right.tolist(), strict=True))
        sums.update({("precision_bands", *key): count for key, count in by_band.items()})
        return sums

    def metrics(self, sums: Counter) -> tuple[dict[str, Any], Comparison]:
        records, loss, trivial = sums["records"], sums["log_loss"], sums["trivial_log_loss"]
        bands: dict[str, list[int]] = defaultdict(lambda: [0, 0])
        for key in sorted(key for key in sums if key[0] == "precision_bands"):
            bands[str(key[1])][key[2]] = sums[key]
        metrics = f1_metrics(cells_in(sums)) | {
            "log_loss": loss / records,
            "log_loss_margin": ratio_margin("log_loss", sums),
            "trivial_log_loss": trivial / records,
            "precision_bands": dict(bands),
        }
        return metrics, compare(records, loss - trivial, sums["squared_gain"], trivial)

    def estimates(self, outputs: Outputs, labels: np.ndarray) -> dict[str, Estimate]:
        return {
            "macro_f1": estimate_macro_f1(labels.tolist(), answers_in(outputs)),
            "log_loss": Estimate.of_mean(outputs["log_loss"]),
        }

    def lite(self, saved: Any) -> Lite:
        return lite_classifier(saved)

    def try_export(
        self, export: Any, candidate: Predictor, records: Pack, settings: Settings
    ) -> tuple[str, Estimate, Estimate]:
        """With several labels, a record is right only if all are."""
        keys, labels = records.keys, records.labels
        texts = [text[:EXPORT_TOKENS] for text in records.texts]  # so that none is refused
        outputs = candidate._replace(out_of_fold=None)(keys, texts)
        theirs = answers_in(self.grade(outputs, labels, candidate.classes))
        ours = [as_set(label for label, _ in one.labels) for one in export.classify(texts)]
        truth, *sides = ([{*labels_in(one)} for one in some] for some in (labels, ours, theirs))
        own, saved = (Estimate.of_mean(np.array(truth) == np.array(side)) for side in sides)
        return "accuracy", own, saved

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
            graded = texts, labels, answers_in(found), found["confidence"]
            shown = {
                "mistakes": confident_mistakes(*graded),
                "pairs": confused_pairs(*graded),
                "searched_records": len(texts),
            }
        return {}, shown
