"""`run`, `demo` and `recipes`."""

import os
import shlex
import shutil
import sys
import tempfile
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from textmill.cli import options
from textmill.cli.output import (
    describe_counts,
    describe_tally,
    quietly,
    show,
    show_json,
    show_table,
    sigterm_as_ctrl_c,
    tell,
)
from textmill.cli.progress import duration, watching
from textmill.corpus.demo import language_reference
from textmill.pipeline import config, local
from textmill.schemas.errors import RejectedError
from textmill.schemas.metrics import describe_metrics
from textmill.schemas.registry import TASKS
from textmill.schemas.summary import RunSummary

_SHOWN_LABELS = 10
_DEMO_WORKSPACE = "textmill-demo"
_DEMO_PREFIXES = ("The return value ", "If the ", "raises an exc")
_DEMO_PROMPTS = ("The", "If the", "A class")


def run(
    given: options.TrainingOptions,
    inputs: options.InputsOrConfig = None,
    force: options.Force = False,
    accept: options.Accept = False,
    purge: options.Purge = False,
    beam_args: options.BeamArgs = None,
    workspace: options.WorkspaceOrConfig = None,
    as_json: options.Json = False,
) -> None:
    """Train a model on the input, and push it if it passes the gate."""
    inputs, workspace = given.places(inputs, workspace)
    with sigterm_as_ctrl_c(), watching() as listener:
        summary = local.run(
            inputs,
            workspace,
            recipe=given.recipe,
            config=given.config,
            settings=given.overrides(),
            force=force,
            accept=accept,
            purge=purge,
            beam_args=beam_args or [],
            on_event=listener,
        )
    if purge and summary.purged is None:
        tell("Nothing was purged, since no new version was pushed.", "yellow")
    _conclude(summary, as_json)
    if summary.status == "pushed" and summary.task and not as_json:
        _recommend(TASKS[summary.task].example, workspace)


def demo(workspace: options.Workspace = _DEMO_WORKSPACE, as_json: options.Json = False) -> None:
    """Train on the prose of Python's language reference, and show what the model does."""
    from textmill.runtime.model import load

    with tempfile.TemporaryDirectory() as folder, watching() as listener:
        corpus = Path(folder, "python-reference.txt")
        corpus.write_text("\n".join(language_reference()), encoding="utf-8")
        summary = local.run(corpus, workspace, on_event=listener)
    _conclude(summary, as_json)
    if as_json:
        return
    with quietly():
        model = load(workspace, compiled=False)
        suggestions = {prefix: model.suggest(prefix, top=3) for prefix in _DEMO_PREFIXES}
        samples = [model.generate(prompt, seed=1)[0] for prompt in _DEMO_PROMPTS]
    show("\nSuggestions", "bold")
    show_table(
        (f"{prefix}…", *(f"{word} {probability:.0%}" for word, probability in found))
        for prefix, found in suggestions.items()
    )
    show("\nSamples", "bold")
    show("\n".join(samples))
    _recommend('generate "A function"', workspace)


def recipes(
    name: Annotated[str | None, Argument(help="Print this recipe, to start from.")] = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """List the recipes, or print one."""
    if name:
        text = config.recipe_text(name)
        return show_json({"name": name, "yaml": text}) if as_json else show(text.rstrip())
    about = {name: text.splitlines()[0].lstrip("# ") for name, text in config.recipes().items()}
    return show_json({"recipes": about}) if as_json else show_table(about.items())


def _conclude(summary: RunSummary, as_json: bool) -> None:
    rejected = summary.status == "rejected"
    if as_json:
        failure = {"error": summary.reason, "exit_code": RejectedError.exit_code}
        show_json(summary.model_dump(mode="json") | (failure if rejected else {}))
    else:
        _show_summary(summary)
    if rejected:
        tell(f"Rejected: {summary.reason}", "yellow")
        raise Exit(RejectedError.exit_code)


def _show_summary(summary: RunSummary) -> None:
    took = duration(summary.seconds["total"])
    serving = f"Version {summary.version} is still served." if summary.version else ""
    tell()
    if summary.status == "pushed":
        show(f"Pushed version {summary.version} in {took}. {summary.reason}", "bold green")
    elif summary.status == "unchanged":
        show(f"Unchanged. {summary.reason} {serving}", "bold")
    else:
        show(f"Nothing was pushed. {serving}".strip(), "bold")
    rows = {}
    if summary.task:
        size = f"{summary.parameters:,} parameters, a vocabulary of {summary.vocabulary_size:,}"
        shown = TASKS[summary.task].summary
        rows = {title: describe_metrics(some, summary.metrics) for title, some in shown.items()}
        rows["Model"] = size
    if export := summary.metrics.get("export"):
        rows["Export"] = (
            f"{export['bytes'] / 1e6:.2f} MB, {export['metric'].replace('_', ' ')} "
            f"{export['value']:.1%} beside the SavedModel's {export['saved_model']:.1%}"
        )
    folds = f", cross-validated in {summary.folds} folds" if summary.folds else ""
    conflicts = [f"{one.text!r}: {' or '.join(one.labels)}" for one in summary.conflict_examples]
    rows |= {
        "Records": describe_counts({s: n for s, n in summary.records.items() if n}) + folds,
        "Skipped": describe_tally(summary.skipped),
        "Stray labels": describe_tally(dict(islice(summary.stray_labels.items(), _SHOWN_LABELS))),
        "Two labels": "\n".join([f"{summary.conflicts:,} texts", *conflicts] if conflicts else []),
        "Masked": f"{summary.masked_secrets:,} secrets" if summary.masked_secrets else "",
        "Purged": "" if summary.purged is None else _describe_purge(summary.purged),
        "Not reached": "\n".join(summary.not_purged),
        "Report": summary.report or "",
    }
    show_table(row for row in rows.items() if row[1])


def _describe_purge(versions: list[int]) -> str:
    deleted = "".join(f"version {number}, " for number in versions)
    return f"{deleted}the cache, checkpoints, logs and earlier reports"


def _recommend(command: str, workspace: str) -> None:
    place = "" if workspace == options.WORKSPACE else f" --workspace {shlex.quote(workspace)}"
    # In a checkout the program is not on PATH.
    installed = Path(sys.executable).with_name("textmill")
    program = "textmill" if shutil.which("textmill") else shlex.quote(os.path.relpath(installed))
    tell(f"\nTry: {program} {command}{place}")
