"""Gate: decides whether the candidate may replace the served model."""

from itertools import compress

import numpy as np
import tensorflow as tf
from tfx.dsl.component.experimental.annotations import InputArtifact, OutputArtifact, Parameter
from tfx.dsl.component.experimental.decorators import component
from tfx.types import standard_artifacts
from tfx.utils import path_utils

from textmill.components.comparison import compare
from textmill.components.evaluator import AGAINST_TRIVIAL, read_slices
from textmill.components.ledger import Ledger
from textmill.components.packs import read_packs
from textmill.components.probing import probe
from textmill.components.rules import judge, limit_copying
from textmill.components.served_model import read_standing
from textmill.schemas.report import Exhibits
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Comparison, Decision
from textmill.serving.paths import to_path

_DECISION, _EXHIBITS = "decision.json", "exhibits.json"


@component
def gate(
    examples: InputArtifact[standard_artifacts.Examples],
    model: InputArtifact[standard_artifacts.Model],
    served: InputArtifact[standard_artifacts.Model],
    evaluation: InputArtifact[standard_artifacts.ModelEvaluation],
    blessing: OutputArtifact[standard_artifacts.ModelBlessing],
    settings: Parameter[str],
) -> None:
    chosen, standing = Settings.model_validate_json(settings), read_standing(served.uri)
    overall, *slices = read_slices(evaluation.uri)
    against_trivial = Comparison.model_validate(overall.metrics[AGAINST_TRIVIAL])
    for one in (overall, *slices):
        del one.metrics[AGAINST_TRIVIAL]
    candidate = tf.saved_model.load(path_utils.serving_model_dir(model.uri))
    against_served = None
    if standing.compare:
        against_served = _compare_with_served(examples.uri, candidate, served.uri, chosen)
    decision = judge(chosen, against_trivial, against_served, standing.served)
    figures, exhibits = probe(candidate, examples.uri, chosen)
    decision.metrics, decision.slices = overall.metrics | figures, slices
    decision = limit_copying(decision, chosen)
    to_path(blessing.uri, _EXHIBITS).write_text(exhibits.model_dump_json(), encoding="utf-8")
    to_path(blessing.uri, _DECISION).write_text(decision.model_dump_json(), encoding="utf-8")
    to_path(blessing.uri, "BLESSED" if decision.passed else "NOT_BLESSED").touch()
    blessing.set_int_custom_property("blessed", int(decision.passed))


def read_decision(blessing: standard_artifacts.ModelBlessing) -> Decision:
    return Decision.model_validate_json(to_path(blessing.uri, _DECISION).read_bytes())


def read_exhibits(blessing: standard_artifacts.ModelBlessing) -> Exhibits:
    return Exhibits.model_validate_json(to_path(blessing.uri, _EXHIBITS).read_bytes())


def _compare_with_served(
    examples_uri: str, candidate: tf.Module, served_uri: str, settings: Settings
) -> Comparison:
    """TFMA keeps no record's own score, and cannot leave out what the served model has seen."""
    today, earlier = Ledger.load(to_path(examples_uri)), Ledger.load(to_path(served_uri))
    assert today and earlier
    fair = set(today.unseen_by(earlier).tolist())
    models = [candidate, tf.saved_model.load(path_utils.serving_model_dir(served_uri))]

    def costs(model: tf.Module, texts: list[str], labels: list[str]) -> np.ndarray:
        if settings.task == "classify":
            found = model.signatures["serving_default"](tf.constant(texts))["label"]
            return (found != labels).numpy()
        return model.signatures["score"](tf.constant(texts))["bits"].numpy()

    records, total, squares, served_cost = 0, 0.0, 0.0, 0.0
    for pack in read_packs(examples_uri, "test"):
        if any(chosen := [key in fair for key in pack.keys]):
            texts, labels = [*compress(pack.texts, chosen)], [*compress(pack.labels, chosen)]
            new, old = (costs(model, texts, labels).astype(float) for model in models)
            records, served_cost = records + len(texts), served_cost + old.sum()
            total, squares = total + (new - old).sum(), squares + np.square(new - old).sum()
    return compare(records, total, squares, records if settings.task == "classify" else served_cost)
