"""Pusher: makes a blessed candidate the next version, in one rename.

TFX's own copies in place, where a server can see half a model, and numbers versions by the clock.
"""

from datetime import UTC, datetime

from tfx.dsl.component.experimental.annotations import InputArtifact, OutputArtifact, Parameter
from tfx.dsl.component.experimental.decorators import component
from tfx.types import standard_artifacts
from tfx.utils import path_utils

from textmill.components.example_gen import read_corpus
from textmill.components.facts import leave_facts
from textmill.components.gate import read_decision, read_exhibits
from textmill.components.ledger import Ledger
from textmill.components.served_model import profile_of, read_standing, unbeaten_mark
from textmill.components.trainer import read_training
from textmill.schemas import events
from textmill.schemas.card import ModelCard
from textmill.schemas.errors import BusyError
from textmill.schemas.job import TEXTMILL_VERSION
from textmill.schemas.settings import Settings
from textmill.schemas.summary import RunSummary, Standing
from textmill.serving.model import Model
from textmill.serving.paths import remove_tree, to_path
from textmill.serving.versions import Versions
from textmill.serving.workspace import Workspace
from textmill.text.redaction import redact_name


@component
def pusher(
    examples: InputArtifact[standard_artifacts.Examples],
    statistics: InputArtifact[standard_artifacts.ExampleStatistics],
    model: InputArtifact[standard_artifacts.Model],
    served: InputArtifact[standard_artifacts.Model],
    blessing: InputArtifact[standard_artifacts.ModelBlessing],
    pushed_model: OutputArtifact[standard_artifacts.PushedModel],
    workspace: Parameter[str],
    settings: Parameter[str],
) -> None:
    chosen, home = Settings.model_validate_json(settings), Workspace(workspace)
    versions = Versions(home)
    decision, standing = read_decision(blessing), read_standing(served.uri)
    card = ModelCard(
        textmill_version=TEXTMILL_VERSION,
        version=versions.next_number(),
        created=datetime.now(UTC).replace(microsecond=0),
        settings=_without_dropped_text(chosen),
        run_key=standing.run_key,
        corpus=read_corpus(examples),
        training=read_training(model.uri),
        metrics=decision.metrics,
        shortfall=decision.shortfall,
    )
    leave_facts(
        home,
        statistics,
        corpus=card.corpus,
        served=standing.served,
        training=card.training,
        decision=decision,
        exhibits=read_exhibits(blessing),
    )
    if decision.passed:
        ledger = Ledger.load(to_path(examples.uri))
        assert ledger
        with versions.exclusively():
            _check_unchanged(versions, standing)
            card.version = versions.claim_number()
            # The ledger goes first, so that no version is ever live without one.
            ledger.save(home.ledgers / str(card.version))
            profile_of(statistics).save(home.ledgers / str(card.version))
            candidate = to_path(path_utils.serving_model_dir(model.uri))
            live = versions.push(candidate, card, check=Model)
            versions.prune(chosen.keep.versions)
        pushed_model.set_string_custom_property("pushed_destination", str(live))
        pushed_model.set_string_custom_property("pushed_version", str(card.version))
    elif standing.served and card.training.outgrown:
        unbeaten_mark(home, standing.served).write_bytes(b"")
    pushed_model.set_int_custom_property("pushed", int(decision.passed))
    remove_tree(to_path(standing.checkpoint_path))
    summary = RunSummary.of(card, "pushed" if decision.passed else "rejected", decision.reason)
    events.emit(events.Ended(summary=summary))


def _check_unchanged(versions: Versions, standing: Standing) -> None:
    """The gate's verdict holds only for what was served when ServedModel looked."""
    then, now = standing.served.version if standing.served else None, versions.serving()
    if (then, standing.held_back) != (now, versions.held_back()):
        raise BusyError(
            f"Another push or a rollback came during this run, and version {now} is now served. "
            "Nothing was pushed. Run again."
        )


def _without_dropped_text(settings: Settings) -> Settings:
    """What the user keeps out of the model must not reach its card, nor a secret in a path."""
    paths = {
        key: [*map(redact_name, getattr(settings.data, key))] for key in ("validation", "test")
    }
    data = settings.data.model_copy(update={"drop": [], "drop_patterns": [], **paths})
    return settings.model_copy(update={"data": data})
