"""The classification task's networks, metrics and commands."""

from dataclasses import replace
from pathlib import Path

from textmill.schemas.metrics import Metric
from textmill.schemas.task import NetworkSpec, TaskSpec
from textmill.tasks.classify.confusion import most_confused

_ACCURACY = Metric("accuracy", "Accuracy", "{:.1%}", "Of test records", "accuracy {}", trend=True)
_MACRO_F1 = Metric(
    "macro_f1",
    "Macro F1",
    "{:.3f}",
    "Each class counts the same",
    "macro F1 {}",
    trend=True,
    scale=1,
)
# Between models of one corpus, a point of accuracy goes with about 0.03 nats.
_LOG_LOSS = Metric(
    "log_loss", "Log loss", "{:.3f}", "Lower is better", "log loss {}", is_cost=True, scale=3
)
_CONFIDENCE = Metric("confidence", "Confidence", "{:.1%}", "Should be near the accuracy")
_AUC = Metric("auc", "AUC", "{:.3f}", "Chance is 0.5", "AUC {}")

_NETWORKS = "textmill.models.networks"
_ONE_WAY = NetworkSpec(f"{_NETWORKS}.recurrent:RecurrentClassifier")
_RECURRENT = replace(_ONE_WAY, bidirectional=_ONE_WAY)

CLASSIFY = TaskSpec(
    path="textmill.tasks.classify.task:Classify",
    noun="classifier",
    labelled=True,
    networks={
        # It only looks rows up, and multiplies no matrices.
        "ngrams": NetworkSpec(f"{_NETWORKS}.ngrams:NgramClassifier", "n-grams", uses_gpu=False),
        "lstm": _RECURRENT,
        "gru": _RECURRENT,
        "pooling": NetworkSpec(f"{_NETWORKS}.pooling:PoolingClassifier"),
        "flatten": NetworkSpec(f"{_NETWORKS}.flatten:FlattenClassifier", needs_max_tokens=True),
    },
    actions=("classify",),
    example='classify "some text"',
    metrics=(_ACCURACY, _MACRO_F1, _LOG_LOSS, _CONFIDENCE, _AUC),
    summary={"Test": (_ACCURACY, _MACRO_F1, _LOG_LOSS, _AUC)},
    gated=(_LOG_LOSS, _MACRO_F1),
    trivial_model="always answering the commonest class",
    cross_validates=True,
    lowercase=True,
    template=Path(__file__).with_name("report.html"),
    template_values=lambda metrics: {"classes": most_confused(metrics.get("confusion", {}))},
)
