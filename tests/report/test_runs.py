import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.util.tensor_util import make_ndarray

from tests import in_process
from tests.command import textmill, textmill_json
from tests.report import planted
from tests.report.stored import second_night
from textmill.pipeline.reporting import write_report
from textmill.report.data import save_report_data
from textmill.schemas.job import Job
from textmill.schemas.summary import RunSummary
from textmill.workspace.housekeeping import KEPT_LOGS, make_room
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions


@pytest.mark.slow
def test_a_rejected_run_on_cached_data_has_a_whole_report(planted_words):
    run, place = planted_words, ["--workspace", planted_words.workspace]
    settings = ["--set=text.min_count=1", "--set=gate.max_copying=0.05"]
    summary = in_process.textmill_json("run", run.corpus, *settings, *place, "--accept", expect=3)
    assert {"example_gen", "transform"} <= set(summary["cached"])
    assert (summary["version"], summary["masked_secrets"]) == (1, planted.COUNT)
    assert "gate.max_copying allows 5.0%" in summary["reason"]
    assert summary["metrics"]["generated_words"] > 5 * run.summary["metrics"]["generated_words"]
    page = Path(summary["report"]).read_text()
    for expected in (
        "<h1>Rejected</h1>",
        *(f"<p>{sentence}" for sentence in summary["reason"].split(". ")),
        "Temperature 1.2",
        "The median record",
    ):
        assert expected in page

    assert textmill("report", *place).stdout.strip() == summary["report"]
    assert textmill_json("report", "--version=1", *place) == {"report": run.summary["report"]}
    assert "no report of version 2" in textmill("report", "--version=2", *place, expect=2).stderr


def test_report_opens_the_browser(writer, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{tmp_path}/opened"\n')
    browser.chmod(0o755)
    environment = os.environ | {"BROWSER": str(browser)}
    textmill("report", "--open", "--workspace", writer.workspace, env=environment)
    assert (tmp_path / "opened").read_text().strip() == Path(writer.summary["report"]).as_uri()


def test_report_without_a_run(tmp_path):
    assert "textmill run" in textmill("report", "--workspace", tmp_path / "no", expect=2).stderr
    assert not (tmp_path / "no").exists()


def test_an_unchanged_run_draws_nothing(writer, tmp_path):
    corpus, workspace = writer.copy_to(tmp_path)
    code = (
        "import json, sys, textmill, textmill.cli;"
        "print(json.dumps([textmill.run(*sys.argv[1:]).status, *sys.modules]))"
    )
    command = [sys.executable, "-c", code, corpus, workspace]
    status, *modules = json.loads(subprocess.check_output(command))
    assert status == "unchanged"
    assert not {"matplotlib", "jinja2", "tensorflow"} & set(modules)
    assert len(list((workspace / "reports").iterdir())) == 1


def test_a_report_that_cannot_be_drawn_is_only_a_note(tmp_path):
    home, notes = Workspace(tmp_path), []
    home.report_data.write_text("{")
    summary, log = RunSummary(status="pushed", reason="", version=1), tmp_path / "run.log"
    assert write_report(Job(inputs=[]), home, summary, log, notes.append) is None
    assert str(log) in notes[0].text
    assert "ValidationError" in log.read_text()


def test_the_report_knows_of_accept(writer, tmp_path):
    home, night = Workspace(tmp_path), second_night(writer)
    save_report_data(home, night.data)
    job = Job(inputs=[], accept=True)
    path = write_report(job, home, night.summary, tmp_path / "run.log", print)
    assert "<h1>Pushed version 2, with checks waived</h1>" in Path(path).read_text()


def test_tensorboard_reads_the_learning_curve(writer):
    home = Workspace(writer.workspace)
    [run], history = home.tensorboard.iterdir(), Versions(home).served_card().training.history
    for split, prefix in [("train", ""), ("validation", "validation_")]:
        logs = EventAccumulator(str(run / split), size_guidance={"tensors": 0}).Reload()
        for tag in ("loss", "accuracy"):
            logged = [make_ndarray(event.tensor_proto).item() for event in logs.Tensors(tag)]
            assert logged == pytest.approx([getattr(point, prefix + tag) for point in history])


def test_reports_and_curves_are_pruned_like_logs(tmp_path):
    home = Workspace(tmp_path)
    home.create()
    home.reports.mkdir()
    runs = [f"run-20250101-{number:06}" for number in range(KEPT_LOGS + 5)]
    for age, run in enumerate(["mine", *runs]):
        (home.tensorboard / run / "train").mkdir(parents=True)
        (home.reports / f"{run}-rejected.html").touch()
        for path in (home.tensorboard / run, home.reports / f"{run}-rejected.html"):
            os.utime(path, (age, age))
    home.report_data.touch()
    make_room(home, home.pipelines / ("0" * 16))
    kept = {"mine", *runs[1 - KEPT_LOGS :]}
    assert {path.name for path in home.tensorboard.iterdir()} == kept
    assert {path.name.removesuffix("-rejected.html") for path in home.reports.iterdir()} == kept
    assert not home.report_data.exists()  # or a run that stops early would show another's facts
