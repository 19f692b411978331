"""`textmill.run`: one local run, doing the least work that is right."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textmill.corpus import in_memory
from textmill.corpus.discovery import find_sources
from textmill.corpus.entry_cache import write_cache
from textmill.corpus.word_lists import fingerprint_with_lists
from textmill.pipeline.config import load_places, load_settings
from textmill.pipeline.ending import conclude
from textmill.pipeline.engines import beam_options
from textmill.pipeline.preflight import check_input
from textmill.pipeline.removed_text import begin_purge
from textmill.pipeline.reporting import load_plotting
from textmill.pipeline.supervisor import Worker, started_worker
from textmill.schemas import events
from textmill.schemas.errors import BusyError, InputError, TextmillError
from textmill.schemas.job import (
    TEXTMILL_VERSION,
    Job,
    Order,
    run_key,
    short_hash,
)
from textmill.schemas.summary import RunSummary
from textmill.workspace.damage import set_aside_damaged
from textmill.workspace.history import record_end, record_start
from textmill.workspace.housekeeping import make_room
from textmill.workspace.last_input import record_input
from textmill.workspace.last_run import known_outcome
from textmill.workspace.layout import Workspace, refuse_wildcards
from textmill.workspace.lock import locked
from textmill.workspace.versions import Versions

if TYPE_CHECKING:
    import pandas

Paths = str | Path | Sequence[str | Path]
Listener = Callable[[events.Event], None]


def as_strings(paths: Paths) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]


def run(
    inputs: "Paths | pandas.DataFrame | pandas.Series | None" = None,
    workspace: str | Path | None = None,
    *,
    task: str | None = None,
    recipe: str | None = None,
    config: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    force: bool = False,
    accept: bool = False,
    purge: bool = False,
    beam_args: Sequence[str] = (),
    on_event: Listener = lambda event: None,
    **data: Any,
) -> RunSummary:
    """Run the pipeline. A rejection is a status of the summary; other failures raise.

    `inputs` is a path or several, a DataFrame, or a list or Series of texts. It and
    `workspace` default to those in the `config` file.
    `settings` holds nested or dotted keys, as in `{"training.epochs": 5}`. Further keywords are
    the `data` settings: `unit`, `text_column`, `validation`, `test` and so on.
    """
    started, written = time.monotonic(), load_places(config)
    inputs = written.inputs if inputs is None else inputs
    home = Workspace.local(workspace or written.workspace)
    refuse_wildcards(str(home.path))
    options = {**(settings or {}), **({"task": task} if task else {})}
    options |= {f"data.{name}": value for name, value in data.items() if value is not None}
    home.require_writable()
    with _recording_failure(home):
        table = in_memory.as_json_lines(inputs)
        job = Job(
            inputs=as_strings(inputs) if table is None else [in_memory.INPUT],
            workspace=str(home.path),
            settings=load_settings(recipe, config, options),
            accept=accept,
            purge=purge,
            beam_args=list(beam_args),
        )
        summary = _run(job, table, home, force or purge, on_event)
    summary.seconds["total"] = round(time.monotonic() - started, 2)
    return summary


@contextmanager
def _recording_failure(home: Workspace) -> Iterator[None]:
    try:
        yield
    except BusyError:
        raise
    except Exception as error:
        if home.serving.exists():
            with suppress(BusyError), locked(home):
                record_end(home, "failed", str(error))
        raise


def _run(
    job: Job, table: bytes | None, home: Workspace, force: bool, on_event: Listener
) -> RunSummary:
    beam_options(job)  # refuses an engine that lacks something, before any work
    sources = find_sources(job.inputs, job.settings, job.workspace, table)
    content = fingerprint_with_lists(sources, job.settings)
    key = run_key(content, job.settings)
    if home.serving.exists():
        with locked(home):
            for note in set_aside_damaged(Versions(home)):
                on_event(events.Note(text=note))
            if known := known_outcome(home, key, job.accept, force):
                record_end(home, known.status, known.reason, key)
                return known
    with ExitStack() as lock, started_worker() as worker:  # the worker ends before the lock
        read = check_input(sources, job.settings, home.entry_cache)
        home.create()
        lock.enter_context(locked(home))
        lock.enter_context(in_memory.staged(job.workspace, table))
        write_cache(home.entry_cache, read)
        read.clear()
        record_start(home)
        record_input(home, job, from_files=table is None)
        if job.purge:
            begin_purge(home)
        log = home.logs / f"run-{datetime.now():%Y%m%d-%H%M%S}.log"
        summary = _execute(worker, job, home, content, log, on_event)
        conclude(job, summary, content, log, on_event)
        return summary


def _execute(
    worker: Worker, job: Job, home: Workspace, content: str, log: Path, on_event: Listener
) -> RunSummary:
    data_settings = job.settings.for_data_steps().model_dump_json()
    root = home.pipelines / short_hash(content, data_settings, TEXTMILL_VERSION, *job.inputs)
    make_room(home, root)
    summary, steps = None, []
    if job.settings.beam.engine != "local" or job.beam_args:
        root = root.absolute()  # Beam's workers then have a current folder of their own
    log.touch()
    stream = worker(Order(job=job, fingerprint=content, root=root, log=log))
    load_plotting()
    for event in stream:
        on_event(event)
        match event:
            case events.StepStarted():
                summary = None  # the graph is running again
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
    for step in steps:
        summary.seconds[step.step] = round(summary.seconds.get(step.step, 0) + step.seconds, 2)
    ran = {step.step for step in steps if not step.cached}
    summary.cached = [step for step in summary.seconds if step not in ran]
    return summary
