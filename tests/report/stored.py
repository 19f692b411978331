"""Reports made from a finished run's stored data, which tests change to stand for other runs."""

from datetime import UTC, datetime

from textmill.evaluation.f1 import f1_metrics
from textmill.report.page import render
from textmill.schemas.report import Report, ReportData
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Check, RunSummary
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions


def report_of(run):
    home = Workspace(run.workspace)
    card = Versions(home).served_card()
    return Report(
        created=datetime.now(UTC),
        inputs=[run.corpus.name],
        settings=Settings.model_validate(card.settings),
        summary=RunSummary.model_validate(run.summary),
        data=ReportData.model_validate_json(home.report_data.read_bytes()),
        versions=[card],
    )


def classification_metrics(confusion):
    cells = {(label, answer): n for label, row in confusion.items() for answer, n in row.items()}
    return f1_metrics(cells) | {"confusion": confusion}


def address(report, folder):
    (folder / "report.html").write_text(render(report), encoding="utf-8")
    return (folder / "report.html").as_uri()


def second_night(run, *checks, reason=None, **earlier_metrics):
    """As if the run had followed a version 1. With a reason, it was rejected."""
    report = report_of(run)
    [card], report.data.decision.checks = report.versions, list(checks)
    report.data.served = card.model_copy(update={"metrics": card.metrics | earlier_metrics})
    report.versions = [report.data.served]
    if reason:
        report.summary.status, report.summary.reason = "rejected", reason
    else:
        report.summary.version = 2
        report.versions.append(card.model_copy(update={"version": 2}))
    return report


def check(excess, metric="bits_per_byte", part="known", name=""):
    """Noise is 0.01, and 0.02 is allowed."""
    return Check(
        **{"metric": metric, "part": part, "name": name, "records": 79, "strict": True},
        **{"candidate": 7.777, "served": 8.888, "excess": excess, "noise": 0.01, "allowed": 0.02},
    )


def with_settings(report, section, **changes):
    changed = getattr(report.settings, section).model_copy(update=changes)
    report.settings = report.settings.model_copy(update={section: changed})
    return report
