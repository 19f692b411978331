"""The multi-label task's network, metrics and commands."""

from pathlib import Path

from textmill.schemas.metrics import Metric
from textmill.schemas.task import TaskSpec
from textmill.tasks.labelling_spec import LOG_LOSS, MACRO_F1, NGRAMS, report_values

_MICRO_F1 = Metric(
    "micro_f1",
    "Micro F1",
    "{:.3f}",
    "F1 falls from 1 towards 0 as labels are missed or wrongly given. Micro F1 pools all labels.",
    "micro F1 {}",
    trend=True,
)
_EXACT = Metric(
    "exact",
    "Wholly right",
    "{:.1%}",
    "How often a record gets all its labels and no other.",
    claim="gets the labels wholly right {} of the time",
)

MULTILABEL = TaskSpec(
    path="textmill.tasks.multilabel.task:Multilabel",
    noun="multi-label classifier",
    labelled=True,
    several_labels=True,
    networks={"ngrams": NGRAMS},
    actions=("classify",),
    example='classify "some text"',
    metrics=(_MICRO_F1, MACRO_F1, LOG_LOSS, _EXACT),
    summary={"Test": (_MICRO_F1, MACRO_F1, LOG_LOSS)},
    gated=(LOG_LOSS, MACRO_F1),
    trivial_model="guessing each label by its frequency",
    cross_validates=True,
    lowercase=True,
    template=Path(__file__).with_name("report.html"),
    template_values=report_values,
)
