"""`score` and `classify`: an answer for each record."""

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from textmill.cli import options
from textmill.cli.output import describe_tally, quietly, show, show_json, sigterm_as_ctrl_c, tell
from textmill.cli.result_files import Chunks, Columns, refuse_as_output, writing
from textmill.corpus.cleaning import clean
from textmill.corpus.reading import Origin
from textmill.pipeline.config import load_settings
from textmill.runtime.answers import (
    SCORE_ROWS,
    Question,
    Results,
    Row,
    Tally,
    answer,
    classify_rows,
)
from textmill.runtime.batch import answering, sources_in_order
from textmill.runtime.model import Model, find_version, require_action
from textmill.runtime.predictions import least_probability
from textmill.runtime.trained_columns import with_trained_columns
from textmill.schemas.card import ModelCard
from textmill.schemas.errors import InputError
from textmill.schemas.records import Record
from textmill.schemas.settings import Settings
from textmill.storage.paths import local_copy
from textmill.text.display import visible
from textmill.workspace.formats import read_card

Output = Annotated[
    Path | None, Option(help="Write a row for each input row, as .jsonl, .csv or .parquet.")
]


def score(
    inputs: options.Inputs,
    given: options.InputOptions,
    output: Output = None,
    beam_args: options.BeamArgs = None,
    version: options.Version = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Measure how well the model predicts the input."""
    model, card = _find_model(workspace, version, "score")
    settings = load_settings(
        None, None, given.overrides(), {"task": card.task, "data.unit": card.unit}
    )
    tally = Tally()
    with ExitStack() as stack:
        write = output and stack.enter_context(writing(output))
        found = stack.enter_context(
            _answers(model, SCORE_ROWS, inputs, settings, workspace, output, beam_args)
        )
        (write or _discard)(_columns(SCORE_ROWS, found), map(tally.add, found.answers))
        if not tally.answered:
            raise InputError("There is no text to score.")
    metrics = tally.metrics()
    if as_json:
        return show_json(metrics | _account(tally, output))
    show(f"{metrics['tokens']:,} tokens: {card.task_spec.describe(metrics)}")
    return _tell_account(tally, output)


def classify(
    given: options.InputOptions,
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT]...")] = None,
    paths: Annotated[
        list[str] | None, Option("--input", help="Classify every record of this input.")
    ] = None,
    top: Annotated[
        int | None, Option(min=1, help="List this many of the likeliest labels.")
    ] = None,
    precision: Annotated[
        float | None, Option(help="Answer only so as to be right this often, such as 0.95.")
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Give the words that weighed most.")] = False,
    output: Output = None,
    beam_args: options.BeamArgs = None,
    version: options.Version = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Label texts. An empty row keeps its place, with no label."""
    if bool(texts) == bool(paths):
        raise InputError("Give either texts to classify or --input PATH.")
    model, card = _find_model(workspace, version, "classify")
    if least_probability(card, precision) > 1:
        tell(f"The held-out records cannot vouch for a precision of {precision}.", "yellow")
    question = classify_rows(card, top, precision, explain)
    tally, listed = Tally(card.task_spec.several_labels and not top), {}
    with ExitStack() as stack:
        write = output and stack.enter_context(writing(output))
        if paths:
            settings = load_settings(None, None, given.overrides(), {"task": card.task})
            found = stack.enter_context(
                _answers(model, question, paths, settings, workspace, output, beam_args)
            )
        else:
            with quietly():
                records = ((_record(text), Origin()) for text in texts or [])
                found = Results.of(answer(Model(model), question, records))
        chunks = map(tally.add, found.answers)
        if write:
            write(_columns(question, found), chunks)
        elif as_json:
            listed["predictions"] = [_prediction(row, question) for rows in chunks for row in rows]
        else:
            _print_labels(chunks, question)
    if as_json:
        return show_json(
            listed | {"labels": tally.labels, "unsure": tally.unsure} | _account(tally, output)
        )
    return _tell_account(tally, output)


def _find_model(workspace: str, version: int | None, action: str) -> tuple[Path, ModelCard]:
    """The version's folder and card. Loading it is left to whoever does the work."""
    path = find_version(workspace, version)
    require_action(card := read_card(path), action)
    return path, card


def _record(text: str) -> Record:
    """An argument may hold bytes that are not UTF-8."""
    text = clean(text.encode(errors="replace").decode())
    return Record(text, skipped=None if text else "empty")


@contextmanager
def _answers(
    model: Path,
    question: Question,
    inputs: list[str],
    settings: Settings,
    workspace: str,
    output: Path | None,
    beam_args: list[str] | None,
) -> Iterator[Results]:
    with sigterm_as_ctrl_c(), quietly(), ExitStack() as stack:
        sources = sources_in_order(inputs, settings, workspace)
        refuse_as_output(output, sources)
        settings = with_trained_columns(settings, read_card(model).columns, sources, labelled=False)
        model = stack.enter_context(local_copy(model))
        yield stack.enter_context(
            answering(model, question, sources, settings, beam_args or [], bool(output))
        )


def _columns(question: Question, found: Results) -> Columns:
    return question.columns | dict.fromkeys(found.carried, "string")


def _discard(columns: Columns, chunks: Chunks) -> None:
    deque(chunks, maxlen=0)


def _prediction(row: Row, question: Question) -> Row:
    own = {name: row[name] for name in question.answer_columns}
    if row["skipped"]:
        return own | {"labels": [], "skipped": row["skipped"]}
    given = [{"label": row["label"], "probability": row["probability"]}] if row["label"] else []
    return own | {"labels": own.get("labels", given)}


def _print_labels(chunks: Chunks, question: Question) -> None:
    def cells(found: Row) -> Iterator[str]:
        if "skipped" in found:
            yield from ("-", found["skipped"])
        elif found.get("unsure"):
            yield "unsure"
        elif not found["label"]:
            yield "-"
        for one in found["labels"]:
            yield from (one["label"], f"{one['probability']:.3f}")
        if found.get("evidence"):
            yield " ".join(one["word"] for one in found["evidence"])

    def line(row: Row) -> str:
        own = cells(_prediction(row, question))
        return "\t".join(cell.replace("\t", r"\t").replace("\n", r"\n") for cell in own) + "\n"

    for rows in chunks:
        print(visible("".join(map(line, rows))), end="")


def _account(tally: Tally, output: Path | None) -> dict[str, Any]:
    return tally.counts() | ({"output": str(output)} if output else {})


def _tell_account(tally: Tally, output: Path | None) -> None:
    if output:
        show(f"Wrote {output}, with answers in {tally.answered:,} of {tally.rows:,} rows.")
    if tally.unsure:
        tell(f"Unsure of {tally.unsure:,} of {tally.answered:,}.")
    if tally.skipped:
        tell(f"Skipped: {describe_tally(tally.skipped)}")
