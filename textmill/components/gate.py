"""Gate: decides whether the candidate may replace the served model."""

from tfx.dsl.component.experimental.annotations import InputArtifact, OutputArtifact, Parameter
from tfx.dsl.component.experimental.decorators import component
from tfx.types import standard_artifacts
from tfx.utils import path_utils

from textmill.components.evaluator import AGAINST_TRIVIAL, read_slices
from textmill.components.example_gen import read_source_names
from textmill.components.served_model import read_baseline
from textmill.corpus.packs import read_packs
from textmill.evaluation.ledger import Ledger
from textmill.evaluation.pairing import pair
from textmill.evaluation.predictor import Predictor
from textmill.evaluation.rules import check_all, judge
from textmill.report.data import report_only
from textmill.report.word_map import word_map
from textmill.schemas.card import EXPORT_PATH
from textmill.schemas.records import SPLITS
from textmill.schemas.report import SampleOutputs
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Comparison, Decision
from textmill.storage.paths import to_path
from textmill.tasks.candidate import load_predictor
from textmill.tasks.exporting import check_export
from textmill.tasks.task import load_task
from textmill.text.redaction import may_hold_a_secret

_DECISION, _SAMPLE_OUTPUTS = "decision.json", "sample-outputs.json"
_ENOUGH_RECORDS = 2_000  # in the test split, to compare without the validation split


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
    candidate = load_predictor(path_utils.serving_model_dir(model.uri), task)
    decision = judge(chosen, against_trivial)
    if decision.passed and baseline.compare:
        decision = _against_served(chosen, against_trivial, candidate, examples, served)
    elif decision.passed and baseline.served and chosen.gate.enabled:
        decision.reason += (
            f" --accept waived the comparison with version {baseline.served.version}."
        )
    figures, by_task = task.try_out(candidate, examples.uri, chosen)
    decision.metrics, decision.slices = overall.metrics | figures, slices
    if decision.passed and (objection := task.objection(decision.metrics, chosen)):
        decision.passed, decision.reason = False, objection
    if decision.passed and chosen.export.wanted:
        folder = to_path(path_utils.serving_model_dir(model.uri), EXPORT_PATH)
        found, objection = check_export(task, folder, candidate, examples.uri, chosen)
        decision.metrics["export"] = found
        if objection:
            decision.passed, decision.reason = False, objection
    shown = SampleOutputs(by_task=by_task)
    with report_only():
        shown.word_map = word_map(candidate.model)
    to_path(blessing.uri, _SAMPLE_OUTPUTS).write_text(shown.model_dump_json(), encoding="utf-8")
    to_path(blessing.uri, _DECISION).write_text(decision.model_dump_json(), encoding="utf-8")
    to_path(blessing.uri, "BLESSED" if decision.passed else "NOT_BLESSED").touch()
    blessing.set_int_custom_property("blessed", int(decision.passed))


def read_decision(blessing: standard_artifacts.ModelBlessing) -> Decision:
    return Decision.model_validate_json(to_path(blessing.uri, _DECISION).read_bytes())


def read_sample_outputs(blessing: standard_artifacts.ModelBlessing) -> SampleOutputs:
    return SampleOutputs.model_validate_json(to_path(blessing.uri, _SAMPLE_OUTPUTS).read_bytes())


def _against_served(
    settings: Settings,
    trivial: Comparison,
    candidate: Predictor,
    examples: standard_artifacts.Examples,
    served: standard_artifacts.Model,
) -> Decision:
    """TFMA keeps no record's own score, and cannot leave out what the served model has seen."""
    task, card = load_task(settings.task), read_baseline(served.uri).served
    today, earlier = (Ledger.load(to_path(artifact.uri)) for artifact in (examples, served))
    assert card and today and earlier
    rival = load_predictor(path_utils.serving_model_dir(served.uri), task, card.training)
    # Both models were fitted to their validation records in the same way, so neither is favoured.
    splits = SPLITS[1:] if trivial.records < _ENOUGH_RECORDS else SPLITS[2:]
    packs = (pack for split in splits for pack in read_packs(examples.uri, split))
    if card.masks_otherwise:  # masked text costs almost no bits, so whichever masks more would win
        packs = (
            pack.take(row for row, text in enumerate(pack.texts) if not may_hold_a_secret(text))
            for pack in packs
        )
    checks = []
    if paired := pair(packs, candidate, rival, earlier):
        if objection := task.paired_objection(paired, candidate.classes, rival.classes):
            return Decision(passed=False, reason=objection)
        paired = task.level(paired, candidate.classes, rival.classes)
        only_added = today.only_adds_to(earlier)
        checks = check_all(settings, paired, task.estimates, card.shortfall, only_added)
    new_files = today.new_sources(earlier, read_source_names(examples))
    return judge(settings, trivial, checks, card, new_files)
