"""`score` and `classify`: an answer for each record."""

import signal
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from textmill.cli import options
from textmill.cli.output import (
    describe_metrics,
    describe_tally,
    quietly,
    show,
    show_json,
    tell,
)
from textmill.cli.result_files import Chunks, writing
from textmill.pipeline.config import load_settings
from textmill.schemas.errors import InputError
from textmill.schemas.records import Record
from textmill.schemas.settings import Settings, Task
from textmill.serving.answers import Answers, Row, Tally, answer, columns
from textmill.serving.batch import answering, sources_in_order
from textmill.serving.model import Model, find_version, require_task
from textmill.serving.paths import local_copy
from textmill.serving.versions import read_card
from textmill.text.display import visible
from textmill.text.readers.listing import identity

Output = Annotated[
    Path | None, Option(help="Write a row for each input row, as .jsonl, .csv or .parquet.")
]


def score(
    inputs: options.Inputs,
    output: Output = None,
    text_column: options.TextColumn = None,
    unit: options.Unit = None,
    encoding: options.Encoding = None,
    beam_args: options.BeamArgs = None,
    version: options.Version = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Measure how well the model predicts the input."""
    model = _find_model(workspace, version, "next-word", "score")
    settings = _settings(
        "next-word", text_column, unit or read_card(model).settings.data.unit, encoding
    )
    tally = Tally()
    with ExitStack() as stack:
        write = output and stack.enter_context(writing(output, columns("next-word")))
        found = stack.enter_context(_answers(model, inputs, settings, workspace, output, beam_args))
        (write or _discard)(map(tally.add, found))
        if not tally.answered:
            raise InputError("There is no text to score.")
    metrics = tally.metrics()
    if as_json:
        return show_json(metrics | _account(tally, output))
    show(f"{metrics['tokens']:,} tokens: {describe_metrics(metrics)}")
    return _tell_account(tally, output)


def classify(
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT]...")] = None,
    paths: Annotated[
        list[str] | None, Option("--input", help="Classify every record of this input.")
    ] = None,
    output: Output = None,
    text_column: options.TextColumn = None,
    unit: options.Unit = None,
    encoding: options.Encoding = None,
    beam_args: options.BeamArgs = None,
    version: options.Version = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Label texts. An empty row keeps its place, with no label."""
    if bool(texts) == bool(paths):
        raise InputError("Give either texts to classify or --input PATH.")
    model = _find_model(workspace, version, "classify", "classify")
    tally, listed = Tally(), {}
    with ExitStack() as stack:
        write = output and stack.enter_context(writing(output, columns("classify")))
        if paths:
            settings = _settings("classify", text_column, unit, encoding)
            found = stack.enter_context(
                _answers(model, paths, settings, workspace, output, beam_args)
            )
        else:
            with quietly():
                found = list(answer(Model(model), ((None, _record(text)) for text in texts or [])))
        chunks = map(tally.add, found)
        if write:
            write(chunks)
        elif as_json:
            listed["predictions"] = [_prediction(row) for rows in chunks for row in rows]
        else:
            _print_labels(chunks)
    if as_json:
        return show_json(listed | {"labels": tally.labels} | _account(tally, output))
    return _tell_account(tally, output)


def _find_model(workspace: str, version: int | None, task: Task, command: str) -> Path:
    """The version's folder. Loading it is left to whoever does the work."""
    path = find_version(workspace, version)
    require_task(read_card(path), task, command)
    return path


def _settings(task: Task, column: str | None, unit: str | None, encoding: str | None) -> Settings:
    given = options.overrides(None, task, text_column=column, unit=unit, encoding=encoding)
    return load_settings(None, None, given)


def _record(text: str) -> Record:
    """An argument may hold bytes that are not UTF-8."""
    return Record(text.encode(errors="replace").decode(), skipped=None if text.strip() else "empty")


@contextmanager
def _answers(
    model: Path,
    inputs: list[str],
    settings: Settings,
    workspace: str,
    output: Path | None,
    beam_args: list[str] | None,
) -> Iterator[Iterable[Answers]]:
    with quietly(), ExitStack() as stack:
        # A scheduler's SIGTERM acts as Ctrl-C, so that no scratch files are left behind.
        usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
        stack.callback(signal.signal, signal.SIGTERM, usual)
        sources = sources_in_order(inputs, settings, workspace)
        if output and identity(str(output.expanduser())) in {identity(s.path) for s in sources}:
            raise InputError(f"--output {output}: is also an input. Write it somewhere else.")
        model = stack.enter_context(local_copy(model))
        yield stack.enter_context(
            answering(model, sources, settings, beam_args or [], bool(output))
        )


def _discard(chunks: Chunks) -> None:
    deque(chunks, maxlen=0)


def _prediction(row: Row) -> Row:
    reason = {"skipped": row["skipped"]} if row["skipped"] else {}
    return {"label": row["label"], "probability": row["probability"], **reason}


def _print_labels(chunks: Chunks) -> None:
    def line(row: Row) -> str:
        first, second = (
            ("-", row["skipped"]) if row["skipped"] else (row["label"], f"{row['probability']:.3f}")
        )
        return first.replace("\t", r"\t").replace("\n", r"\n") + f"\t{second}\n"

    for rows in chunks:
        print(visible("".join(map(line, rows))), end="")


def _account(tally: Tally, output: Path | None) -> dict[str, Any]:
    return tally.counts() | ({"output": str(output)} if output else {})


def _tell_account(tally: Tally, output: Path | None) -> None:
    if output:
        show(f"Wrote {output}, with answers in {tally.answered:,} of {tally.rows:,} rows.")
    if tally.skipped:
        tell(f"Skipped: {describe_tally(tally.skipped)}")
