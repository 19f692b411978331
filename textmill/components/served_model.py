"""ServedModel: finds the model being served, and decides before training how today's run relates.

It stands in for a Resolver, which would not respect a rollback and which Kubeflow rejects.
"""

from datetime import datetime
from pathlib import Path

from tensorflow_metadata.proto.v0 import anomalies_pb2
from tfx.components.statistics_gen import stats_artifact_utils
from tfx.dsl.component.experimental.annotations import InputArtifact, OutputArtifact, Parameter
from tfx.dsl.component.experimental.decorators import component
from tfx.types import standard_artifacts
from tfx.utils import path_utils

from textmill.components.drift import Profile, drifts
from textmill.components.example_gen import read_corpus
from textmill.components.facts import leave_facts
from textmill.components.ledger import Ledger
from textmill.schemas.card import ModelCard
from textmill.schemas.errors import RejectedError
from textmill.schemas.job import run_key, short_hash
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Standing
from textmill.serving.paths import copy_tree, to_path
from textmill.serving.versions import Versions
from textmill.serving.workspace import Workspace

_STANDING = "standing.json"
_LEAST_IN_COMMON = 0.05  # of the smaller test split
_WAYS_OUT = "Use another --workspace, or run with --accept to replace the served model."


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
    leave_facts(home, statistics, corpus=corpus, served=versions.served_card())
    _check_schema(anomalies)
    if (withdrawn := versions.held_back()) and not accept:
        raise RejectedError(
            f"Version {withdrawn[-1]} was rolled back, and that holds until a person lifts it. "
            "Run with --accept to push a new version."
        )

    served, compare = versions.served_card(), False
    cold_reason: str | None = "there is no served model"
    if served:
        ledgers = home.ledgers / str(served.version)
        today, earlier = Ledger.load(to_path(examples.uri)), Ledger.load(ledgers)
        assert today
        compare = chosen.gate.enabled and not accept
        if compare:
            _check_settings(chosen, served)
            if earlier is None:
                raise RejectedError(
                    f"{ledgers} is missing, so what the served model has seen is not known. "
                    f"{_WAYS_OUT}"
                )
            now, then = profile_of(statistics), Profile.load(ledgers)
            if found := "; ".join(drifts(corpus, now, served.corpus, then)):
                raise RejectedError(
                    f"Today's corpus is unlike that of version {served.version}: {found}. "
                    f"Check the input. If the change is meant: {_WAYS_OUT}"
                )
            _check_overlap(today, earlier, served)
        cold_reason = _cold_reason(chosen, served, today, earlier)
        copy_tree(versions.live()[served.version], to_path(path_utils.serving_model_dir(model.uri)))
        if earlier:
            earlier.save(to_path(model.uri))

    key = run_key(corpus.fingerprint, chosen)
    start = "" if cold_reason or not served else str(served.version)
    standing = Standing(
        run_key=key,
        checkpoint_path=str(home.checkpoints / short_hash(key, start)),
        tensorboard_path=str(home.tensorboard / f"run-{datetime.now():%Y%m%d-%H%M%S}"),
        served=served,
        held_back=withdrawn,
        compare=compare,
        cold_reason=cold_reason,
        unbeaten=served is not None and unbeaten_mark(home, served).exists(),
    )
    to_path(model.uri, _STANDING).write_text(standing.model_dump_json(), encoding="utf-8")


def unbeaten_mark(home: Workspace, served: ModelCard) -> Path:
    return home.ledgers / str(served.version) / "unbeaten"


def read_standing(served_uri: str | Path) -> Standing:
    return Standing.model_validate_json(to_path(served_uri, _STANDING).read_bytes())


def profile_of(statistics: standard_artifacts.ExampleStatistics) -> Profile:
    return Profile.of(stats_artifact_utils.load_statistics(statistics, "train").proto())


def _check_schema(anomalies: standard_artifacts.ExampleAnomalies) -> None:
    report = to_path(anomalies.uri, "Split-train", "SchemaDiff.pb").read_bytes()
    if found := anomalies_pb2.Anomalies.FromString(report).anomaly_info:
        problems = " ".join(f"{name}: {info.description}" for name, info in found.items())
        raise RejectedError(f"The records don't fit their schema. {problems}")


def _cleaning(settings: Settings) -> tuple:
    """What changes the text that is scored. Keras tokens alone lose some of it."""
    text = settings.text
    lossy = text.tokenizer == "keras"
    return (
        settings.lowercase,
        lossy,
        text.morphemes,
        text.mask_secrets,
        text.replace,
        text.predict_ends,
    )


def _check_settings(today: Settings, served: ModelCard) -> None:
    if today.task != served.settings.task:
        raise RejectedError(
            f"Version {served.version} was trained with --task {served.settings.task}, and cannot "
            f"be compared with a model for another task. {_WAYS_OUT}"
        )
    if _cleaning(today) != _cleaning(served.settings):
        raise RejectedError(
            f"Version {served.version} cleans its text in another way, so the two models cannot "
            f"be compared. {_WAYS_OUT}"
        )


def _check_overlap(today: Ledger, earlier: Ledger, served: ModelCard) -> None:
    smaller = min(len(today.test), len(earlier.test))
    if len(today.unseen_by(earlier)) < max(2, _LEAST_IN_COMMON * smaller):
        raise RejectedError(
            f"This is another corpus than that of version {served.version}: almost no test "
            f"records are held out from both, so they cannot be compared. {_WAYS_OUT}"
        )


def _cold_reason(
    settings: Settings, served: ModelCard, today: Ledger, earlier: Ledger | None
) -> str | None:
    ignored = {"training": {"max_minutes", "device", "gpus"}}
    now, then = (one.model_dump(exclude=ignored) for one in (settings, served.settings))
    for section in ("task", "text", "model", "training"):
        if now[section] != then[section]:
            return f"the {section} settings changed"
    if earlier is None:
        return "the served model's ledger is missing"
    if not today.only_adds_to(earlier):
        return "text was removed or edited, and must leave the model"
    if len(today.train) == len(earlier.train):
        return "there is no new training text"
    return None
