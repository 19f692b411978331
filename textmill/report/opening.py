"""The report's first words: what happened, how good the model is, and what to do next.

They name no metric, since the page has not yet explained any.
"""

import re
from typing import Literal, NamedTuple

from textmill.schemas.metrics import Metric
from textmill.schemas.report import Report
from textmill.schemas.summary import Check
from textmill.text.redaction import redact_name

# Every rejection gives its problem, and then its advice as an imperative.
_REASON = re.compile(r"(.*)[:.] ((?:add|check|give|run|set|use) .*)", re.IGNORECASE | re.DOTALL)
_SOME_ADVICE = "check the input with `textmill inspect`, and run again."
_SLIGHTEST = 0.001  # the least excess that shows in the digits of the gate's checks


class Opening(NamedTuple):
    tone: Literal["pushed", "unchecked", "rejected"]
    heading: str
    happened: str
    quality: str
    advice: str
    waived: tuple[str, ...] = ()


def opening(report: Report) -> Opening:
    return _of_a_push(report) if report.summary.status == "pushed" else _of_a_rejection(report)


def place_of(check: Check) -> str:
    """Completes "held-out records"."""
    return {
        "known": "that both corpora have",
        "new": "that are new",
        "class": f"of the class “{check.name}”",
        "file": f"of {redact_name(check.name)}",
    }[check.part]


def _of_a_push(report: Report) -> Opening:
    task, served, decision = report.settings.task_spec, report.data.served, report.data.decision
    version, waived = report.summary.version, _waived(report)
    heading, checks = f"Pushed version {version}", decision.checks if decision else []
    uncompared = served and decision and not checks
    subject = f"Version {version} of your {task.noun}"
    arrived = f"has replaced version {served.version}" if served else "is now served"
    happened = f"{subject} passed its checks and {arrived}."
    if waived:
        cause = "`--accept` was given" if report.settings.gate.enabled else "the gate was off"
        heading += ", with checks waived"
        happened = f"{subject} {arrived}, but it skipped checks because {cause}."
    elif uncompared:
        heading += ", not compared"
        happened = f"{subject} {arrived}, though too few records were held out to compare the two."
    unchecked = bool(waived or uncompared)
    quality = f"It {_claim(report)}{_beside_served(report, checks)}."
    tone: Literal["pushed", "unchecked"] = "unchecked" if unchecked else "pushed"
    return Opening(tone, heading, happened, quality, _after_a_push(report, unchecked), waived)


def _of_a_rejection(report: Report) -> Opening:
    summary, served, decision = report.summary, report.data.served, report.data.decision
    event = "The candidate model was rejected" if decision else "The run stopped with no new model"
    state = f"version {summary.version} is still served" if summary.version else "none is served"
    parts = _REASON.fullmatch(summary.reason)
    problem, advice = parts.groups() if parts else (summary.reason.removesuffix("."), _SOME_ADVICE)
    failed = [check for check in decision.checks if not check.passed] if decision else []
    if served and failed:  # the reason's own figures would be second values of the page's
        first = max(failed, key=lambda check: check.excess) if failed[0].name else failed[0]
        problem = (
            f"It {_claim(report)}, but does worse than version {served.version} on "
            f"{first.records:,} held-out records {place_of(first)}"
        )
    advice = advice[0].upper() + advice[1:]
    return Opening("rejected", "Rejected", f"{event}, so {state}.", f"{problem}.", advice)


def _waived(report: Report) -> tuple[str, ...]:
    served, gate_is_on, waived = report.data.served, report.settings.gate.enabled, []
    if not gate_is_on:
        waived.append(f"The check that it beats {report.settings.task_spec.trivial_model}.")
    if served and (report.accept or not gate_is_on):
        waived += [
            f"The comparison with version {served.version} on the same records.",
            f"The checks that the input is like that of version {served.version}, and not broken.",
        ]
        between = range(served.version + 1, report.summary.version or 0)
        if withdrawn := [card.version for card in report.versions if card.version in between]:
            waived.append(f"The hold on pushes since version {withdrawn[-1]} was rolled back.")
    return tuple(waived)


def _plainest_metric(report: Report) -> Metric:
    metrics = report.settings.task_spec.metrics
    return next((metric for metric in metrics if metric.claim), metrics[0])


def _claim(report: Report) -> str:
    metric = _plainest_metric(report)
    claim = metric.claim or f"scores {{}} in {metric.name}"
    return f"{claim.format(metric.of(report.scores))} on {report.measured_on(metric)}"


def _beside_served(report: Report, checks: list[Check]) -> str:
    if not (served := report.data.served):
        return ", and there is no earlier version to compare it with"
    if served.task != report.settings.task:
        return f", and cannot be compared with version {served.version}, a {served.task_spec.noun}"
    if not checks:
        then = _plainest_metric(report).of(served.metrics)
        return f", against {then} for version {served.version} in its own run"
    alike = [check for check in checks if check.part == checks[0].part]
    verdict = _verdict(alike).format(f"version {served.version}")
    return f", and does {verdict} on {alike[0].records:,} held-out records {place_of(alike[0])}"


def _verdict(checks: list[Check]) -> str:
    """Of checks that passed. A difference within noise is none."""
    better = any(-check.excess > max(check.noise, _SLIGHTEST) for check in checks)
    if any(check.excess > max(check.noise, _SLIGHTEST) for check in checks):
        return "partly better and partly worse than {}" if better else "slightly worse than {}"
    return "better than {}" if better else "about as well as {}"


def _after_a_push(report: Report, unchecked: bool) -> str:
    served, example = report.data.served, f"`textmill {report.settings.task_spec.example}`"
    if not served or served.version not in {card.version for card in report.versions}:
        if unchecked:
            return "Measure it on fresh text with `textmill evaluate INPUT` before you rely on it."
        return f"Try it with {example}, or in a browser with `textmill serve`."
    undo = f"`textmill rollback {served.version}`"
    if not unchecked:
        return f"There is nothing to do, and {undo} would bring the last version back."
    if served.task != report.settings.task:
        return f"Try it with {example}, and run {undo} if the change was not meant."
    compare = f"`textmill evaluate INPUT --against {served.version}`"
    return f"Compare the two on fresh text with {compare}, and run {undo} if this one is worse."
