"""What TFMA loads in place of its own extractors, which need an example for each record."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import apache_beam as beam
import numpy as np
import tensorflow_model_analysis as tfma
from tensorflow_model_analysis.extractors.extractor import Extractor
from tensorflow_model_analysis.extractors.slice_key_extractor import SliceKeyExtractor

from textmill.evaluation.predictor import take
from textmill.schemas import features
from textmill.tasks.candidate import load_predictor
from textmill.tasks.task import load_task

_SHARED = (features.SOURCE, features.LENGTH, features.LABEL)


def custom_extractors(
    eval_shared_model: tfma.EvalSharedModel, eval_config: tfma.EvalConfig, **_: Any
) -> list[Extractor]:
    task = json.loads(eval_config.metrics_specs[0].metrics[0].config)["task"]
    predicting = _Predict(eval_shared_model.model_path, task)
    return [
        Extractor("PredictPacks", beam.ParDo(predicting)),
        SliceKeyExtractor(eval_config=eval_config, materialize=False),
    ]


class _Predict(beam.DoFn):
    """Records that agree in source, length and label go on together, since they share slices."""

    def __init__(self, path: str, task: str) -> None:
        self._path, self._task = path, task

    def setup(self) -> None:
        self._predictor = load_predictor(self._path, load_task(self._task))

    def process(self, extracts: tfma.Extracts) -> Iterator[tfma.Extracts]:
        packs, names = (
            extracts[tfma.ARROW_RECORD_BATCH_KEY],
            (features.KEY, features.TEXT, *_SHARED),
        )
        keys, texts, *shared = (packs[name].flatten().to_pylist() for name in names)
        labels, predict = [label.decode() for label in shared[-1]], self._predictor
        outputs = load_task(self._task).grade(predict(keys, texts), labels, predict.classes)
        groups = defaultdict(list)
        for row, values in enumerate(zip(*shared, strict=True)):
            groups[values].append(row)
        for values, rows in groups.items():
            shared_by_all = {
                name: np.array([v], object) for name, v in zip(_SHARED, values, strict=True)
            }
            yield {
                tfma.FEATURES_KEY: shared_by_all,
                tfma.LABELS_KEY: shared_by_all[features.LABEL],
                tfma.PREDICTIONS_KEY: take(outputs, rows),
            }
