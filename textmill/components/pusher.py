"""Pusher: makes a blessed candidate the next version, in one rename.

TFX's own copies in place, where a server can see half a model, and numbers versions by the clock.
"""

from datetime import UTC, datetime

from tfx.dsl.component.experimental.annotations import InputArtifact, OutputArtifact, Parameter
from tfx.dsl.component.experimental.decorators import component
from tfx.types import standard_artifacts
from tfx.utils import path_utils

from textmill.components.example_gen import read_corpus
from textmill.components.gate import read_decision, read_sample_outputs
from textmill.components.served_model import read_baseline
from textmill.components.statistics_gen import profile_of, training_text
from textmill.evaluation.ledger import Ledger
from textmill.evaluation.predictor import OutOfFold
from textmill.report.data import report_only, save_report_data
from textmill.schemas import events
from textmill.schemas.card import Columns, ModelCard
from textmill.schemas.errors import BusyError
from textmill.schemas.job import TEXTMILL_VERSION
from textmill.schemas.report import ReportData
from textmill.schemas.settings import CompletionSettings, Settings
from textmill.schemas.summary import Baseline, RunSummary
from textmill.storage.paths import remove_tree, to_path, write_atomically
from textmill.tasks.candidate import read_training
from textmill.text.redaction import redact_name
from textmill.workspace.damage import checksums, verify
from textmill.workspace.layout import Workspace
from textmill.workspace.ledger_files import copy_encodings
from textmill.workspace.versions import Versions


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
    decision, baseline = read_decision(blessing), read_baseline(served.uri)
    corpus, candidate = read_corpus(examples), to_path(path_utils.serving_model_dir(model.uri))
    card = ModelCard(
        textmill_version=TEXTMILL_VERSION,
        version=versions.next_number(),
        created=datetime.now(UTC).replace(microsecond=0),
        task=chosen.task,
        unit=chosen.data.unit,
        columns=Columns(
            text=chosen.data.text_columns,
            label=chosen.data.label_columns,
            label_separator=chosen.data.label_separator,
        ),
        cleaning=chosen.cleaning,
        bidirectional=chosen.model.bidirectional,
        settings=_without_dropped_text(chosen).model_dump(mode="json"),
        run_key=baseline.run_key,
        corpus=corpus.without_text(),
        training=read_training(to_path(model.uri)),
        metrics=decision.metrics,
        export_obstacle=chosen.export_obstacle,
        shortfall=decision.shortfall,
    )
    with report_only():
        found = ReportData(
            corpus=corpus,
            text=training_text(statistics),
            served=baseline.served,
            training=card.training,
            decision=decision,
            sample_outputs=read_sample_outputs(blessing),
        )
        save_report_data(home, found)
    if decision.passed:
        ledger = Ledger.load(to_path(examples.uri))
        assert ledger
        card.checksums = checksums(candidate)
        with versions.exclusively():
            _check_unchanged(versions, baseline)
            card.version = versions.claim_number()
            # The ledger goes first, so that no version is ever live without one.
            ledger.save(home.ledger(card.version))
            profile_of(statistics).save(home.ledger(card.version))
            if out_of_fold := OutOfFold.load(to_path(model.uri)):
                out_of_fold.without_text().save(home.ledger(card.version))
            copy_encodings(to_path(model.uri), home.ledger(card.version))
            # The gate has loaded and used these very bytes.
            live = versions.push(candidate, card, check=verify)
            versions.prune(chosen.keep.versions)
        pushed_model.set_string_custom_property("pushed_destination", str(live))
        pushed_model.set_string_custom_property("pushed_version", str(card.version))
    elif baseline.served and card.training.outgrown:
        home.cold_start_rejected(baseline.served.version).write_bytes(b"")
    if card.training.warm_start and not decision.passed:
        write_atomically(home.start_cold, "the gate turned a warm start down")
    else:
        home.start_cold.unlink(missing_ok=True)
    pushed_model.set_int_custom_property("pushed", int(decision.passed))
    pushed_model.set_int_custom_property("retry", int(home.start_cold.exists()))
    remove_tree(to_path(baseline.checkpoint_path))
    summary = RunSummary.of(card, "pushed" if decision.passed else "rejected", decision.reason)
    summary.describe(corpus)
    events.emit(events.Ended(summary=summary))


def _check_unchanged(versions: Versions, baseline: Baseline) -> None:
    """The gate's verdict holds only for what was served when ServedModel looked."""
    then, now = baseline.served.version if baseline.served else None, versions.serving()
    if (then, baseline.held_back) != (now, versions.held_back()):
        raise BusyError(
            f"Another push or a rollback came during this run, and version {now} is now served. "
            "Nothing was pushed. Run again."
        )


def _without_dropped_text(settings: Settings) -> Settings:
    """What the user keeps out of the model must not reach its card, nor a secret in a path."""
    paths = {
        key: [*map(redact_name, getattr(settings.data, key))] for key in ("validation", "test")
    }
    data = settings.data.model_copy(
        update={"drop": [], "drop_patterns": [], "authors": [], **paths}
    )
    completion = CompletionSettings(mixture=settings.completion.mixture)
    return settings.model_copy(update={"data": data, "completion": completion})
