"""What TFMA loads in place of its own extractors, which need an example for each record."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import apache_beam as beam
import numpy as np
import tensorflow as tf
import tensorflow_model_analysis as tfma
from tensorflow_model_analysis.extractors.extractor import Extractor
from tensorflow_model_analysis.extractors.slice_key_extractor import SliceKeyExtractor
from tensorflow_model_analysis.utils.model_util import DoFnWithModels

from textmill.schemas import features

_SHARED = (features.SOURCE, features.LENGTH, features.LABEL)


def custom_extractors(
    eval_shared_model: tfma.EvalSharedModel, eval_config: tfma.EvalConfig, **_: Any
) -> list[Extractor]:
    predicting = _Predict(eval_shared_model, eval_config.model_specs[0].signature_name)
    return [
        Extractor("PredictPacks", beam.ParDo(predicting)),
        SliceKeyExtractor(eval_config=eval_config, materialize=False),
    ]


class _Predict(DoFnWithModels):
    """Records that agree in source, length and label go on together, since they share slices."""

    def __init__(self, model: tfma.EvalSharedModel, signature: str) -> None:
        super().__init__({signature: model.model_loader})
        self._signature = signature

    def process(self, extracts: tfma.Extracts) -> Iterator[tfma.Extracts]:
        packs = extracts[tfma.ARROW_RECORD_BATCH_KEY]
        texts, *shared = (packs[name].flatten().to_pylist() for name in (features.TEXT, *_SHARED))
        predict = self._loaded_models[self._signature].signatures[self._signature]
        outputs = {name: column.numpy() for name, column in predict(tf.constant(texts)).items()}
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
                tfma.PREDICTIONS_KEY: {name: column[rows] for name, column in outputs.items()},
            }
