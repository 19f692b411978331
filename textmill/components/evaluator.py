"""Evaluator: TFMA on the test split, through the exported model's own signature."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

import apache_beam as beam
import tensorflow_model_analysis as tfma
from tensorflow_model_analysis.metrics import metric_types
from tensorflow_model_analysis.writers import metrics_plots_and_validations_writer as writer
from tfx.components import Evaluator
from tfx.types import BaseChannel

from textmill.schemas import features
from textmill.schemas.card import Slice
from textmill.schemas.settings import Settings
from textmill.tasks import pack_extractor
from textmill.tasks.task import Task, load_task

AGAINST_TRIVIAL = "against_trivial"


def evaluator(examples: BaseChannel, model: BaseChannel, settings: Settings) -> Evaluator:
    slicing = [features.SOURCE, features.LENGTH]
    metric = tfma.MetricConfig(
        class_name=TextMetrics.__name__, module=__name__, config=json.dumps({"task": settings.task})
    )
    config = tfma.EvalConfig(
        model_specs=[
            tfma.ModelSpec(
                model_type=tfma.TF_GENERIC,
                signature_name=load_task(settings.task).signature,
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

    def __init__(self, task: str, name: str = "text_metrics") -> None:
        super().__init__(_computations, task=task, name=name)


def _computations(task: str, name: str) -> list[metric_types.MetricComputation]:
    combiner = _Sums(load_task(task))
    return [metric_types.MetricComputation([metric_types.MetricKey(name)], None, combiner)]


class _Sums(beam.CombineFn):
    def __init__(self, task: Task) -> None:
        self._task = task

    def create_accumulator(self) -> Counter:
        return Counter()

    def add_input(self, sums: Counter, group: metric_types.StandardMetricInputs) -> Counter:
        self._task.add_up(sums, group.label.item().decode(), group.prediction)
        return sums

    def merge_accumulators(self, parts: Iterable[Counter]) -> Counter:
        sums: Counter = Counter()
        for part in parts:
            sums.update(part)
        return sums

    def extract_output(self, sums: Counter) -> dict[metric_types.MetricKey, Any]:
        metrics, against_trivial = self._task.metrics(sums)
        metrics |= {"records": sums["records"], AGAINST_TRIVIAL: against_trivial.model_dump()}
        return {
            metric_types.MetricKey(name): json.dumps(value) if isinstance(value, dict) else value
            for name, value in metrics.items()
        }
