"""`textmill.run`: one local run, doing the least work that is right."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Any

from textmill.corpus.discovery import find_sources
from textmill.corpus.fingerprint import fingerprint
from textmill.pipeline.config import load_settings
from textmill.pipeline.ending import conclude
from textmill.pipeline.engines import beam_options
from textmill.pipeline.preflight import check_input
from textmill.pipeline.reporting import load_plotting
from textmill.pipeline.supervisor import Worker, started_worker
from textmill.schemas import events
from textmill.schemas.errors import BusyError, InputError, TextmillError
from textmill.schemas.job import (
    DEFAULT_WORKSPACE,
    TEXTMILL_VERSION,
    Job,
    Order,
    run_key,
    short_hash,
)
from textmill.schemas.summary import RunSummary
from textmill.workspace.housekeeping import make_room
from textmill.workspace.last_run import known_outcome
from textmill.workspace.layout import Workspace, refuse_wildcards
from textmill.workspace.lock import locked

Paths = str | Path | Sequence[str | Path]
Listener = Callable[[events.Event], None]


def as_strings(paths: Paths) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]


def run(
    inputs: Paths,
    workspace: str | Path = DEFAULT_WORKSPACE,
    *,
    task: str | None = None,
    recipe: str | None = None,
    config: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    force: bool = False,
    accept: bool = False,
    beam_args: Sequence[str] = (),
    on_event: Listener = lambda event: None,
    **data: Any,
) -> RunSummary:
    """Run the pipeline. A rejection is a status of the summary; other failures raise.

    `settings` holds nested or dotted keys, as in `{"training.epochs": 5}`. Further keywords are
    the `data` settings: `unit`, `text_column`, `validation`, `test` and so on.
    """
    started, home = time.monotonic(), Workspace.local(workspace)
    refuse_wildcards(str(home.path))
    options = {**(settings or {}), **({"task": task} if task else {})}
    options |= {f"data.{name}": value for name, value in data.items() if value is not None}
    job = Job(
        inputs=as_strings(inputs),
        workspace=str(home.path),
        settings=load_settings(recipe, config, options),
        accept=accept,
        beam_args=list(beam_args),
    )
    beam_options(job)  # refuses an engine that lacks something, before any work
    sources = find_sources(job.inputs, job.settings, job.workspace)
    content = fingerprint(sources)
    key = run_key(content, job.settings)

    summary = None
    if home.serving.exists():
        with locked(home):
            summary = None if force else known_outcome(home, key, accept)
    if summary is None:
        with ExitStack() as lock, started_worker() as worker:  # the worker ends before the lock
            check_input(sources, job.settings)
            home.create()
            lock.enter_context(locked(home))
            summary = _execute(worker, job, home, content, on_event)
    summary.seconds["total"] = round(time.monotonic() - started, 2)
    return summary


def _execute(
    worker: Worker, job: Job, home: Workspace, content: str, on_event: Listener
) -> RunSummary:
    data_settings = job.settings.for_data_steps().model_dump_json()
    root = home.pipelines / short_hash(content, data_settings, TEXTMILL_VERSION, *job.inputs)
    make_room(home, root)
    log = home.logs / f"run-{datetime.now():%Y%m%d-%H%M%S}.log"
    summary, steps = None, []
    if job.settings.beam.engine != "local":
        root = root.absolute()  # Beam's workers then have a current folder of their own
    log.touch()
    stream = worker(Order(job=job, fingerprint=content, root=root, log=log))
    load_plotting()
    for event in stream:
        on_event(event)
        match event:
            case events.StepFinished():
                steps.append(event)
            case events.Ended():
                summary = event.summary
            case events.Failed(exit_code=InputError.exit_code):
                raise InputError(event.message)
            case events.Failed(exit_code=BusyError.exit_code):
                raise BusyError(event.message)
            case events.Failed() if summary is None:
                raise TextmillError(f"{event.message} The log is {log}")
    if summary is None:
        raise TextmillError(f"The run was killed, perhaps for lack of memory. The log is {log}")
    summary.seconds = {step.step: round(step.seconds, 2) for step in steps}
    summary.cached = [step.step for step in steps if step.cached]
    conclude(job, summary, content, log, on_event)
    return summary
