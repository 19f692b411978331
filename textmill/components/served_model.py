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

from textmill.components.example_gen import read_corpus, read_source_names
from textmill.components.statistics_gen import profile_of, training_text
from textmill.corpus.packs import read_packs
from textmill.evaluation.comparability import check_feed, check_records, check_settings, cold_reason
from textmill.evaluation.drift import Profile
from textmill.evaluation.ledger import Ledger
from textmill.evaluation.predictor import OutOfFold
from textmill.report.data import report_only, save_report_data
from textmill.runtime.model import Model
from textmill.schemas import events
from textmill.schemas.card import ModelCard
from textmill.schemas.errors import RejectedError
from textmill.schemas.job import run_key, short_hash
from textmill.schemas.records import SPLITS
from textmill.schemas.report import ReportData
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Baseline
from textmill.storage.paths import copy_tree, to_path
from textmill.workspace.damage import set_aside_damaged
from textmill.workspace.formats import readable_cards
from textmill.workspace.last_run import rollback_hold
from textmill.workspace.layout import Workspace
from textmill.workspace.ledger_files import copy_encodings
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
    for note in set_aside_damaged(versions, load=Model):
        events.note(note)
    served, today = versions.served_card(), Ledger.load(to_path(examples.uri))
    assert today
    today.save(home.latest_ledger)
    with report_only():
        text = training_text(statistics)
        save_report_data(home, ReportData(corpus=corpus, text=text, served=served))
    _check_schema(anomalies)
    if hold := rollback_hold(versions, bool(accept)):
        raise RejectedError(hold)

    compare = chosen.gate.enabled and not accept
    # With no sound version left, a damaged one still tells what the corpus was like.
    if last := served or next(reversed(readable_cards(versions.damaged()).values()), None):
        folder = home.ledger(last.version)
        earlier = _earlier_ledger(folder, last, today, examples.uri)
        if compare:
            check_settings(chosen, last)
            check_feed(corpus, profile_of(statistics), last, Profile.load(folder))
            check_records(chosen, corpus, read_source_names(examples), today, last, earlier)
    why_cold: str | None = "there is no served model"
    if served:
        copy = to_path(model.uri)
        why_cold = cold_reason(chosen, served, corpus, today, earlier)
        copy_tree(versions.live()[served.version], to_path(path_utils.serving_model_dir(model.uri)))
        (earlier or today).save(copy)
        if out_of_fold := OutOfFold.load(folder):
            out_of_fold.save(copy)
        copy_encodings(folder, copy)
        if home.start_cold.exists():
            why_cold = home.start_cold.read_text(encoding="utf-8")

    key = run_key(corpus.fingerprint, chosen)
    start = "" if why_cold or not served else str(served.version)
    baseline = Baseline(
        run_key=key,
        checkpoint_path=str(home.checkpoints / short_hash(key, start)),
        tensorboard_path=str(home.tensorboard / f"run-{datetime.now():%Y%m%d-%H%M%S}"),
        served=served,
        held_back=versions.held_back(),
        compare=compare and bool(served),
        cold_reason=why_cold,
        folds=corpus.folds,
        cold_start_rejected=bool(served and home.cold_start_rejected(served.version).exists()),
    )
    to_path(model.uri, _BASELINE).write_text(baseline.model_dump_json(), encoding="utf-8")


def read_baseline(served_uri: str | Path) -> Baseline:
    return Baseline.model_validate_json(to_path(served_uri, _BASELINE).read_bytes())


def _earlier_ledger(
    folder: Path, served: ModelCard, today: Ledger, examples_uri: str
) -> Ledger | None:
    ledger = Ledger.load(folder)
    if ledger is None or (served.corpus.folds and not OutOfFold.load(folder)):
        events.note(f"{folder} is missing or damaged, so today's splits stand in for its own.")
        return None
    ledger = ledger.rekeyed(today)
    if served.training.classes and not ledger.has_labels:
        packs = (pack for split in SPLITS for pack in read_packs(examples_uri, split))
        records = (row for p in packs for row in zip(p.keys, p.texts, p.labels, strict=True))
        return ledger.with_labels(records, served.training.classes)
    return ledger


def _check_schema(anomalies: standard_artifacts.ExampleAnomalies) -> None:
    report = to_path(anomalies.uri, "Split-train", "SchemaDiff.pb").read_bytes()
    if found := anomalies_pb2.Anomalies.FromString(report).anomaly_info:
        problems = " ".join(f"{name}: {info.description}" for name, info in found.items())
        raise RejectedError(f"The records don't fit their schema. {problems}")
