"""The classification task's networks, metrics and commands."""

from dataclasses import replace
from pathlib import Path

from textmill.schemas.metrics import Metric
from textmill.schemas.task import NetworkSpec, TaskSpec
from textmill.tasks.classify.confusion import most_confused
from textmill.tasks.labelling_spec import LOG_LOSS, MACRO_F1, NGRAMS, report_values

_ACCURACY = Metric(
    "accuracy",
    "Accuracy",
    "{:.1%}",
    "How often the answer is the right label.",
    "accuracy {}",
    trend=True,
    claim="gives the right label {} of the time",
)
_CONFIDENCE = Metric(
    "confidence",
    "Confidence",
    "{:.1%}",
    "How sure the model says it is, on average. It should be near the accuracy.",
)
_AUC = Metric(
    "auc",
    "AUC",
    "{:.3f}",
    "How often a record of one class is ranked above a record of the other, as it should be. "
    "1 is perfect, and 0.5 is chance.",
    "AUC {}",
)

_NETWORKS = "textmill.models.networks"
_ONE_WAY = NetworkSpec(f"{_NETWORKS}.recurrent:RecurrentClassifier")
_RECURRENT = replace(_ONE_WAY, bidirectional=_ONE_WAY)

CLASSIFY = TaskSpec(
    path="textmill.tasks.classify.task:Classify",
    noun="classifier",
    labelled=True,
    networks={
        "ngrams": NGRAMS,
        "lstm": _RECURRENT,
        "gru": _RECURRENT,
        "pooling": NetworkSpec(f"{_NETWORKS}.pooling:PoolingClassifier"),
        "flatten": NetworkSpec(f"{_NETWORKS}.flatten:FlattenClassifier", needs_max_tokens=True),
    },
    actions=("classify",),
    example='classify "some text"',
    metrics=(_ACCURACY, MACRO_F1, LOG_LOSS, _CONFIDENCE, _AUC),
    summary={"Test": (_ACCURACY, MACRO_F1, LOG_LOSS, _AUC)},
    gated=(LOG_LOSS, MACRO_F1),
    trivial_model="always answering the commonest class",
    cross_validates=True,
    lowercase=True,
    template=Path(__file__).with_name("report.html"),
    template_values=lambda metrics: (
        report_values(metrics) | {"classes": most_confused(metrics.get("confusion", {}))}
    ),
)
