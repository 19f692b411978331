"""The gate's rules, apart from the measuring."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

import numpy as np

from textmill.corpus.labels import labels_in
from textmill.evaluation.comparison import Estimate
from textmill.evaluation.label_drift import quoted
from textmill.evaluation.pairing import Paired
from textmill.evaluation.predictor import Outputs
from textmill.schemas.card import ModelCard
from textmill.schemas.metrics import Metric
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Check, Comparison, Decision
from textmill.text.redaction import redact_name

Estimator = Callable[[Outputs, np.ndarray], dict[str, Estimate]]
"""From a model's outputs and the labels, its metrics by key."""

# A network can smooth counts a little better than the trivial model without learning anything.
_LEAST_GAIN = 0.005
_FEWEST_RECORDS = 10  # to tell anything from
# Two trainings on the same data differ more in one class or file than over all of them, and so
# does a fold's model from one that had all the records.
_WIDE = 8  # tolerances
# New records on which the candidate gains this much are another kind of text, such as a log.
# The known records must lose nothing to those.
_UNLIKE_GAIN = 0.3
_NAMED = 3


def check_all(
    settings: Settings, paired: Paired, estimates: Estimator, shortfall: float, only_added: bool
) -> list[Check]:
    """The first is in the task's first gated metric, on the known records if there are enough."""
    gated, tolerance = settings.task_spec.gated, settings.gate.tolerance

    def check(
        some: Paired,
        metrics: Sequence[Metric],
        part: Literal["known", "new", "class", "file"],
        name: str = "",
        comparisons: int = 1,
    ) -> Iterator[Check]:
        if len(some.labels) < _FEWEST_RECORDS:
            return
        new, old = (estimates(outputs, some.labels) for outputs in (some.candidate, some.served))
        for metric in metrics:
            strict = part == "known" and not (paired.handicapped or metric.wide)
            scale = metric.scale or max(old[metric.key].value, 1e-9)
            difference = new[metric.key].minus(old[metric.key])
            noise = difference.noise(comparisons) / scale
            yield Check(
                metric=metric.key,
                part=part,
                name=name,
                records=len(some.labels),
                candidate=new[metric.key].value,
                served=old[metric.key].value,
                excess=difference.value / scale * (1 if metric.is_cost else -1),
                noise=noise,
                allowed=noise + tolerance * (1 if strict else _WIDE),
                strict=strict,
            )

    known = paired.take(paired.known)
    checks = [*check(known, gated, "known")]
    # An edited record looks new, though the served model has all but seen it.
    if only_added or not checks:
        checks += check(paired.take(~paired.known), gated[:1], "new")
    # Losses are carried forward, so that many small ones cannot pass in a row.
    if checks and checks[0].strict:
        checks[0].allowed = max(0.0, checks[0].allowed - shortfall)
        is_relative = gated[0].scale is None
        if is_relative and any(one.part == "new" and -one.excess > _UNLIKE_GAIN for one in checks):
            checks[0].allowed = 0
    classes, files = [*map(labels_in, known.labels)], [[name] for name in known.sources]
    slices = [*_slices("class", classes), *_slices("file", files)]
    for part, name, rows in slices:
        found = check(known.take(rows), gated[:1], part, name, len(slices))
        checks += [one for one in found if not one.passed]
    return checks


def _slices(
    part: Literal["class", "file"], groups: Sequence[Sequence[str]]
) -> Iterator[tuple[Literal["class", "file"], str, np.ndarray]]:
    """`groups` has, for each record, the slices that it is in."""
    rows = defaultdict(list)
    for row, names in enumerate(groups):
        for name in names:
            rows[name].append(row)
    for name, own in sorted(rows.items()):
        if _FEWEST_RECORDS <= len(own) < len(groups):
            yield part, name, np.array(own)


def judge(
    settings: Settings,
    trivial: Comparison,
    checks: Sequence[Check] = (),
    served: ModelCard | None = None,
    new_files: Sequence[str] = (),
) -> Decision:
    """`served` is None where there is no comparison. `new_files` have most of the new records."""

    def decide(passed: bool, reason: str, shortfall: float = 0) -> Decision:
        return Decision(passed=passed, reason=reason, checks=list(checks), shortfall=shortfall)

    if not settings.gate.enabled:
        return decide(True, "The gate is off, so the candidate was compared with nothing.")
    beats = f"The candidate beats {settings.task_spec.trivial_model}"
    if not -trivial.excess > trivial.noise + _LEAST_GAIN:  # written so that NaN fails
        return decide(
            False, no_better_than_trivial(settings, "by more than noise", trivial.records)
        )
    if served is None:
        return decide(True, f"{beats}.")
    if not checks:
        few = f"too few records are held out from both to compare it with version {served.version}"
        return decide(True, f"{beats}, and {few}.", served.shortfall)
    if failed := [check for check in checks if not check.passed]:
        return decide(False, _rejection(settings, failed, served, new_files))
    first = checks[0]
    within = ", which is within noise and the tolerance" if first.excess > 0 else ""
    reason = f"{beats}, and is {_verdict(settings, first, served)}{within}."
    return decide(True, reason, max(0.0, served.shortfall + first.excess * first.strict))


def no_better_than_trivial(settings: Settings, how: str, records: float) -> str:
    return (
        f"The candidate does not beat {settings.task_spec.trivial_model} {how}, on {records:,.0f} "
        "held-out records: add text, check the input with `textmill inspect`, or push it unjudged "
        "with --set gate.enabled=false."
    )


def _verdict(settings: Settings, check: Check, served: ModelCard) -> str:
    [metric] = (one for one in settings.task_spec.gated if one.key == check.metric)
    figures = " against ".join(map(metric.form.format, (check.candidate, check.served)))
    where = {"known": "records that both corpora have", "new": "new records"}.get(check.part)
    return (
        f"{'worse' if check.excess > 0 else 'better'} than version {served.version} in "
        f"{metric.name} ({figures}) on {check.records:,} held-out "
        f"{where or f'records of {_place(check)}'}"
    )


def _place(check: Check) -> str:
    return f"the class {quoted(check.name)}" if check.part == "class" else redact_name(check.name)


def _rejection(
    settings: Settings, failed: Sequence[Check], served: ModelCard, new_files: Sequence[str]
) -> str:
    slices = sorted((check for check in failed if check.name), key=lambda check: -check.excess)
    first = slices.pop(0) if failed[0].name else failed[0]
    text = f"The candidate is {_verdict(settings, first, served)}"
    if served.shortfall and first.excess <= first.noise + settings.gate.tolerance:
        text += ", and that version was already behind an earlier one"
    if slices:
        places = ", ".join(map(_place, slices[:_NAMED]))
        text += f", {'and also' if first.name else 'above all'} in {places}"
    suspect = "what changed in the input and settings"
    if new_files:
        suspect = f"the new or changed records in {', '.join(map(redact_name, new_files[:_NAMED]))}"
    return f"{text}: check {suspect}, or run with --accept to push it anyway."
