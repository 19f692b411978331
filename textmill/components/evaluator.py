"""Evaluator: TFMA on the test split, through the exported model's own signature."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import apache_beam as beam
import numpy as np
import tensorflow_model_analysis as tfma
from tensorflow_model_analysis.metrics import metric_types
from tensorflow_model_analysis.writers import metrics_plots_and_validations_writer as writer
from tfx.components import Evaluator
from tfx.types import BaseChannel

from textmill.components import pack_extractor
from textmill.components.comparison import compare
from textmill.schemas import features
from textmill.schemas.card import Slice
from textmill.schemas.metrics import area_under_curve, classification_metrics, language_metrics
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Comparison

AGAINST_TRIVIAL = "against_trivial"
_BANDS_A_NAT = 200  # how finely scores are ranked for the AUC


def evaluator(examples: BaseChannel, model: BaseChannel, settings: Settings) -> Evaluator:
    classify = settings.task == "classify"
    slicing = [features.SOURCE, features.LENGTH] + [features.LABEL] * classify
    metric = tfma.MetricConfig(
        class_name=TextMetrics.__name__, module=__name__, config=json.dumps({"classify": classify})
    )
    config = tfma.EvalConfig(
        model_specs=[
            tfma.ModelSpec(
                model_type=tfma.TF_GENERIC,
                signature_name="serving_default" if classify else "score",
                label_key=features.LABEL,
            )
        ],
        slicing_specs=[tfma.SlicingSpec(), *(tfma.SlicingSpec(feature_keys=[f]) for f in slicing)],
        metrics_specs=[tfma.MetricsSpec(metrics=[metric])],
    )
    return Evaluator(
        examples=examples,
        model=model,
        eval_config=config,
        example_splits=["test"],
        module_path=pack_extractor.__name__,
    )


def read_slices(evaluation_uri: str) -> list[Slice]:
    """The first is the whole test split."""
    slices = []
    for found in writer.load_and_deserialize_metrics(evaluation_uri):
        metrics = {
            pair.key.name: json.loads(pair.value.bytes_value)
            if pair.value.HasField("bytes_value")
            else pair.value.double_value.value
            for pair in found.metric_keys_and_values
        }
        keys = [(k.column, k.bytes_value.decode()) for k in found.slice_key.single_slice_keys]
        feature, value = keys[0] if keys else ("", "")
        slices.append(Slice(feature=feature, value=value, metrics=metrics))
    return sorted(slices, key=lambda one: (one.feature, one.value))


class TextMetrics(metric_types.Metric):
    """TFMA's own metrics need numeric labels and one target an example."""

    def __init__(self, classify: bool, name: str = "text_metrics") -> None:
        super().__init__(_computations, classify=classify, name=name)


def _computations(classify: bool, name: str) -> list[metric_types.MetricComputation]:
    combiner = _ClassificationSums() if classify else _LanguageSums()
    return [metric_types.MetricComputation([metric_types.MetricKey(name)], None, combiner)]


class _Sums(beam.CombineFn):
    def terms(self, label: str, outputs: dict[str, np.ndarray]) -> dict:
        """The sums over some records that have one label."""
        raise NotImplementedError

    def metrics(self, sums: Counter) -> tuple[dict[str, Any], Comparison]:
        raise NotImplementedError

    def create_accumulator(self) -> Counter:
        return Counter()

    def add_input(self, sums: Counter, group: metric_types.StandardMetricInputs) -> Counter:
        sums.update(self.terms(group.label.item().decode(), group.prediction))
        sums["records"] += len(next(iter(group.prediction.values())))
        return sums

    def merge_accumulators(self, parts: Iterable[Counter]) -> Counter:
        sums: Counter = Counter()
        for part in parts:
            sums.update(part)
        return sums

    def extract_output(self, sums: Counter) -> dict[metric_types.MetricKey, Any]:
        metrics, against_trivial = self.metrics(sums)
        metrics |= {"records": sums["records"], AGAINST_TRIVIAL: against_trivial.model_dump()}
        return {
            metric_types.MetricKey(name): json.dumps(value) if isinstance(value, dict) else value
            for name, value in metrics.items()
        }


class _LanguageSums(_Sums):
    def terms(self, label: str, outputs: dict[str, np.ndarray]) -> dict:
        columns = outputs | {"squared_gain": np.square(outputs["word_gain"], dtype=float)}
        return {name: column.sum(dtype=float).item() for name, column in columns.items()}

    def metrics(self, sums: Counter) -> tuple[dict[str, Any], Comparison]:
        trivial_cost = -sums["trivial_log_probability"]
        versus = compare(sums["records"], -sums["word_gain"], sums["squared_gain"], trivial_cost)
        # The gain on words counts only so far as the ends of lines don't give it back.
        versus.excess = max(versus.excess, -sums["log_probability"] / max(trivial_cost, 1e-9) - 1)
        return language_metrics(sums), versus


class _ClassificationSums(_Sums):
    def terms(self, label: str, outputs: dict[str, np.ndarray]) -> dict:
        chances = outputs["probabilities"].astype(float)
        terms: Counter = Counter(("confusion", label, name.decode()) for name in outputs["label"])
        terms["confidence"] = chances.max(axis=1).sum().item()
        if chances.shape[1] == 2:
            negative, positive = np.log(np.maximum(chances, 1e-30)).T * _BANDS_A_NAT
            terms.update(("bands", label, round(odds)) for odds in (positive - negative).tolist())
        return terms

    def metrics(self, sums: Counter) -> tuple[dict[str, Any], Comparison]:
        tables: dict[str, dict] = {"confusion": defaultdict(dict), "bands": defaultdict(dict)}
        for table, label, column in sorted(key for key in sums if isinstance(key, tuple)):
            tables[table][label][column] = sums[table, label, column]
        confusion, records = tables["confusion"], sums["records"]
        metrics = classification_metrics(confusion) | {"confidence": sums["confidence"] / records}
        if len(tables["bands"]) == 2:  # the model's classes are sorted too
            metrics["auc"] = area_under_curve(*tables["bands"].values())

        commonest = max(confusion, key=lambda label: sum(confusion[label].values()))
        trivially_right = sum(confusion[commonest].values())
        lost = trivially_right - confusion[commonest].get(commonest, 0)
        won = sum(row.get(label, 0) for label, row in confusion.items() if label != commonest)
        return metrics, compare(records, lost - won, lost + won, records - trivially_right)
