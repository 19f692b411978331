"""ServedModel: finds the model being served, and decides before training how today's run relates.

It stands in for a Resolver, which would not respect a rollback and which Kubeflow rejects.
"""

from datetime import datetime
from pathlib import Path

from tensorflow_metadata.proto.v0 import anomalies_pb2
from tfx.dsl.component.experimental.annotations import InputArtifact, OutputArtifact, Parameter
from tfx.dsl.component.experimental.decorators import component
from tfx.types import standard_artifacts
from tfx.utils import path_utils

from textmill.components.example_gen import read_corpus
from textmill.components.statistics_gen import profile_of, training_text
from textmill.evaluation.comparability import WAYS_OUT, check_overlap, check_settings, cold_reason
from textmill.evaluation.drift import Profile, drifts
from textmill.evaluation.ledger import Ledger
from textmill.report.data import report_only, save_report_data
from textmill.schemas.errors import RejectedError
from textmill.schemas.job import run_key, short_hash
from textmill.schemas.report import ReportData
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Baseline
from textmill.storage.paths import copy_tree, to_path
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions

_BASELINE = "baseline.json"


@component
def served_model(
    examples: InputArtifact[standard_artifacts.Examples],
    statistics: InputArtifact[standard_artifacts.ExampleStatistics],
    anomalies: InputArtifact[standard_artifacts.ExampleAnomalies],
    model: OutputArtifact[standard_artifacts.Model],
    workspace: Parameter[str],
    settings: Parameter[str],
    accept: Parameter[int],  # a runtime parameter cannot be a bool
    run_id: Parameter[str],  # keeps this step and those after it out of the cache
) -> None:
    chosen, home = Settings.model_validate_json(settings), Workspace(workspace)
    versions, corpus = Versions(home), read_corpus(examples)
    served, compare = versions.served_card(), False
    with report_only():
        text = training_text(statistics)
        save_report_data(home, ReportData(corpus=corpus, text=text, served=served))
    _check_schema(anomalies)
    if (withdrawn := versions.held_back()) and not accept:
        raise RejectedError(
            f"Version {withdrawn[-1]} was rolled back, and that holds until a person lifts it. "
            "Run with --accept to push a new version."
        )

    why_cold: str | None = "there is no served model"
    if served:
        ledgers = home.ledger(served.version)
        today, earlier = Ledger.load(to_path(examples.uri)), Ledger.load(ledgers)
        assert today
        compare = chosen.gate.enabled and not accept
        if compare:
            check_settings(chosen, served)
            if earlier is None:
                raise RejectedError(
                    f"{ledgers} is missing, so what the served model has seen is not known. "
                    f"{WAYS_OUT}"
                )
            now, then = profile_of(statistics), Profile.load(ledgers)
            if found := "; ".join(drifts(corpus, now, served.corpus, then)):
                raise RejectedError(
                    f"Today's corpus is unlike that of version {served.version}: {found}. "
                    f"Check the input. If the change is meant: {WAYS_OUT}"
                )
            check_overlap(today, earlier, served)
        why_cold = cold_reason(chosen, served, today, earlier)
        copy_tree(versions.live()[served.version], to_path(path_utils.serving_model_dir(model.uri)))
        if earlier:
            earlier.save(to_path(model.uri))

    key = run_key(corpus.fingerprint, chosen)
    start = "" if why_cold or not served else str(served.version)
    baseline = Baseline(
        run_key=key,
        checkpoint_path=str(home.checkpoints / short_hash(key, start)),
        tensorboard_path=str(home.tensorboard / f"run-{datetime.now():%Y%m%d-%H%M%S}"),
        served=served,
        held_back=withdrawn,
        compare=compare,
        cold_reason=why_cold,
        cold_start_rejected=bool(served and home.cold_start_rejected(served.version).exists()),
    )
    to_path(model.uri, _BASELINE).write_text(baseline.model_dump_json(), encoding="utf-8")


def read_baseline(served_uri: str | Path) -> Baseline:
    return Baseline.model_validate_json(to_path(served_uri, _BASELINE).read_bytes())


def _check_schema(anomalies: standard_artifacts.ExampleAnomalies) -> None:
    report = to_path(anomalies.uri, "Split-train", "SchemaDiff.pb").read_bytes()
    if found := anomalies_pb2.Anomalies.FromString(report).anomaly_info:
        problems = " ".join(f"{name}: {info.description}" for name, info in found.items())
        raise RejectedError(f"The records don't fit their schema. {problems}")
