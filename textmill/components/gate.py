"""Gate: decides whether the candidate may replace the served model."""

from itertools import compress

import numpy as np
import tensorflow as tf
from tfx.dsl.component.experimental.annotations import InputArtifact, OutputArtifact, Parameter
from tfx.dsl.component.experimental.decorators import component
from tfx.types import standard_artifacts
from tfx.utils import path_utils

from textmill.components.evaluator import AGAINST_TRIVIAL, read_slices
from textmill.components.served_model import read_baseline
from textmill.corpus.packs import read_packs
from textmill.evaluation.comparison import compare
from textmill.evaluation.ledger import Ledger
from textmill.evaluation.rules import judge
from textmill.report.data import report_only
from textmill.report.word_map import word_map
from textmill.schemas.report import SampleOutputs
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Comparison, Decision
from textmill.storage.paths import to_path
from textmill.tasks.task import Task, load_task

_DECISION, _SAMPLE_OUTPUTS = "decision.json", "sample-outputs.json"


@component
def gate(
    examples: InputArtifact[standard_artifacts.Examples],
    model: InputArtifact[standard_artifacts.Model],
    served: InputArtifact[standard_artifacts.Model],
    evaluation: InputArtifact[standard_artifacts.ModelEvaluation],
    blessing: OutputArtifact[standard_artifacts.ModelBlessing],
    settings: Parameter[str],
) -> None:
    chosen, baseline = Settings.model_validate_json(settings), read_baseline(served.uri)
    task = load_task(chosen.task)
    overall, *slices = read_slices(evaluation.uri)
    against_trivial = Comparison.model_validate(overall.metrics[AGAINST_TRIVIAL])
    for one in (overall, *slices):
        del one.metrics[AGAINST_TRIVIAL]
    candidate = tf.saved_model.load(path_utils.serving_model_dir(model.uri))
    against_served = None
    if baseline.compare:
        against_served = _compare_with_served(examples.uri, candidate, served.uri, task)
    decision = judge(chosen, against_trivial, against_served, baseline.served)
    figures, by_task = task.try_out(candidate, examples.uri, chosen)
    decision.metrics, decision.slices = overall.metrics | figures, slices
    if decision.passed and (objection := task.objection(decision.metrics, chosen)):
        decision.passed, decision.reason = False, objection
    shown = SampleOutputs(by_task=by_task)
    with report_only():
        shown.word_map = word_map(candidate)
    to_path(blessing.uri, _SAMPLE_OUTPUTS).write_text(shown.model_dump_json(), encoding="utf-8")
    to_path(blessing.uri, _DECISION).write_text(decision.model_dump_json(), encoding="utf-8")
    to_path(blessing.uri, "BLESSED" if decision.passed else "NOT_BLESSED").touch()
    blessing.set_int_custom_property("blessed", int(decision.passed))


def read_decision(blessing: standard_artifacts.ModelBlessing) -> Decision:
    return Decision.model_validate_json(to_path(blessing.uri, _DECISION).read_bytes())


def read_sample_outputs(blessing: standard_artifacts.ModelBlessing) -> SampleOutputs:
    return SampleOutputs.model_validate_json(to_path(blessing.uri, _SAMPLE_OUTPUTS).read_bytes())


def _compare_with_served(
    examples_uri: str, candidate: tf.Module, served_uri: str, task: Task
) -> Comparison:
    """TFMA keeps no record's own score, and cannot leave out what the served model has seen."""
    today, earlier = Ledger.load(to_path(examples_uri)), Ledger.load(to_path(served_uri))
    assert today and earlier
    fair = set(today.unseen_by(earlier).tolist())
    models = [candidate, tf.saved_model.load(path_utils.serving_model_dir(served_uri))]

    def costs(model: tf.Module, texts: list[str], labels: list[str]) -> np.ndarray:
        outputs = model.signatures[task.signature](tf.constant(texts))
        return task.costs({name: column.numpy() for name, column in outputs.items()}, labels)

    records, total, squares, served_cost = 0, 0.0, 0.0, 0.0
    for pack in read_packs(examples_uri, "test"):
        if any(chosen := [key in fair for key in pack.keys]):
            texts, labels = [*compress(pack.texts, chosen)], [*compress(pack.labels, chosen)]
            new, old = (costs(model, texts, labels).astype(float) for model in models)
            records, served_cost = records + len(texts), served_cost + old.sum()
            total, squares = total + (new - old).sum(), squares + np.square(new - old).sum()
    return compare(records, total, squares, task.cost_scale(records, served_cost))
