"""The `textmill` command. Each command parses, calls and prints."""

import codecs
import gc
import io
import json
import os
import sys
from collections.abc import Callable

import typer

from textmill.cli import (
    deploy,
    evaluate,
    export,
    inputs,
    mislabels,
    report,
    scoring,
    serve,
    training,
    using,
    versions,
)
from textmill.cli.options import with_option_groups
from textmill.cli.output import report_failure, reporting_errors
from textmill.workarounds.gpu_memory import hide_gpus
from textmill.workarounds.slow_imports import collect_seldom

app = typer.Typer(
    help="Turn a folder of text into a served, versioned model, and keep it fresh.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_PANELS: dict[str, list[Callable[..., None]]] = {
    "Train": [training.demo, training.run, inputs.inspect, training.recipes],
    "Use": [
        using.complete,
        using.generate,
        using.suggest,
        scoring.score,
        scoring.classify,
        serve.serve,
        export.export,
    ],
    "Look inside": [
        report.report,
        mislabels.mislabels,
        using.embeddings,
        using.neighbours,
        inputs.vectorize,
    ],
    "Manage": [versions.status, evaluate.evaluate, versions.versions, versions.rollback],
}


def _command(function: Callable[..., None]) -> Callable[..., None]:
    return reporting_errors(with_option_groups(function))


for panel, commands in _PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(_command(command))

_deploy = typer.Typer(help="Run the pipeline on Kubeflow or Vertex AI.", no_args_is_help=True)
_deploy.command("compile")(_command(deploy.compile_))
_deploy.command()(_command(deploy.submit))
_deploy.command()(_command(deploy.schedule))
app.add_typer(_deploy, name="deploy", rich_help_panel="Manage")


def _escape(error: UnicodeError) -> tuple[str, int]:
    """As JSON does, so that --json stays valid."""
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


def main() -> None:
    codecs.register_error("json-escape", _escape)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file or pipe gets UTF-8 whatever the locale, which under cron is often ASCII.
        is_chosen = sys.stdout.isatty() or "PYTHONIOENCODING" in os.environ
        sys.stdout.reconfigure(encoding=None if is_chosen else "utf-8", errors="json-escape")
    collect_seldom()
    hide_gpus()
    try:
        # Typer reports a mistake in the arguments itself, unless it is told not to stand alone.
        sys.exit(app(prog_name="textmill", standalone_mode="--json" not in sys.argv))
    except typer.TyperException as error:
        report_failure(error.format_message(), error.exit_code, as_json=True)
        sys.exit(error.exit_code)
    finally:
        gc.freeze()  # or the exit would scan it all once more
