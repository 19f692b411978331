"""What the specs of the tasks that give labels share. It loads no TensorFlow."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from textmill.runtime.precision import routing
from textmill.schemas.metrics import Metric
from textmill.schemas.task import NetworkSpec

MACRO_F1 = Metric(
    "macro_f1",
    "Macro F1",
    "{:.3f}",
    "The mean of the classes' F1, which falls from 1 towards 0 as a label is missed or wrongly "
    "given. Rare classes count in full.",
    "macro F1 {}",
    trend=True,
    scale=1,
)
# Between models of one corpus, a point of accuracy goes with about 0.03 nats.
LOG_LOSS = Metric(
    "log_loss",
    "Log loss",
    "{:.3f}",
    "A penalty for doubting the right answer, and most for a confident mistake. Lower is better.",
    "log loss {}",
    is_cost=True,
    scale=3,
)

_LINEAR = NetworkSpec(
    "textmill.models.networks.ngrams:NgramClassifier",
    "n-grams",
    learner="textmill.models.linear.learner:solve",
    uses_gpu=False,
)
NGRAMS = replace(
    _LINEAR,
    portable=True,
    with_encoder=replace(
        _LINEAR,
        path="textmill.models.networks.encoder:EncoderClassifier",
        feature_settings=("encoder",),
    ),
)

_PRECISIONS = (0.9, 0.95, 0.99)


def report_values(metrics: Mapping[str, Any]) -> dict[str, Any]:
    """For `classes.html`."""
    classes, bands = metrics.get("classes", {}), metrics.get("precision_bands", {})
    tested = [label for label, own in classes.items() if own["records"]]
    return {
        "weakest": sorted(
            tested, key=lambda label: (classes[label]["f1"], -classes[label]["records"])
        ),
        "routings": {precision: routing(bands, precision) for precision in _PRECISIONS},
    }
