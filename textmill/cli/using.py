"""The commands that use a pushed model."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from textmill.cli import options
from textmill.cli.output import (
    describe_counts,
    describe_metrics,
    quietly,
    show,
    show_json,
    show_table,
    tell,
    visible,
)
from textmill.pipeline.config import load_settings
from textmill.schemas.errors import InputError
from textmill.schemas.records import Record
from textmill.schemas.signatures import GENERATE_DEFAULTS as DEFAULTS
from textmill.serving.model import Model, load
from textmill.serving.word_vectors import WordVectors
from textmill.text.readers import NOT_ROWS, find_sources, read_records


def generate(
    prompt: Annotated[str, Argument(help="The text to continue.")] = "",
    words: Annotated[
        int | None, Option(help="Add exactly this many words. Default: to the end of a record.")
    ] = None,
    samples: Annotated[int, Option(help="How many texts to write.")] = 1,
    temperature: Annotated[float, Option(help="Higher is bolder, and 0 is greedy.")] = DEFAULTS[
        "temperature"
    ],
    top_k: Annotated[int, Option(help="Choose among this many tokens; 0 for all.")] = DEFAULTS[
        "top_k"
    ],
    top_p: Annotated[float, Option(help="And among those that hold this share.")] = DEFAULTS[
        "top_p"
    ],
    seed: Annotated[int | None, Option(help="The same seed gives the same text.")] = None,
    version: options.Version = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Write text."""
    with quietly():
        texts = load(workspace, version).generate(
            prompt,
            words=words,
            samples=samples,
            temperature=temperature,
            top_k=top_k,
            top_p=top_p,
            seed=seed,
        )
    between = "\n\n" if any("\n" in text for text in texts) else "\n"
    show_json({"samples": texts}) if as_json else show(between.join(texts))


def suggest(
    text: Annotated[str, Argument(help="End with a space for the next word.")],
    top: Annotated[int, Option(help="How many words to offer.")] = 5,
    version: options.Version = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Offer the next word, or complete the last one."""
    with quietly():
        found = load(workspace, version).suggest(text, top)
    if as_json:
        show_json({"suggestions": [suggestion._asdict() for suggestion in found]})
    elif found:
        show_table((word, f"{chance:.1%}") for word, chance in found)
    else:
        tell("No known word begins that way. End the text with a space to ask for the next word.")


def score(
    inputs: options.Inputs,
    text_column: options.TextColumn = None,
    unit: options.Unit = None,
    encoding: options.Encoding = None,
    version: options.Version = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Measure how well the model predicts the input."""
    skipped: Counter[str] = Counter()

    def texts(model: Model) -> Iterator[str]:
        chosen_unit = unit or model.card.settings.data.unit
        for record in _records(inputs, workspace, text_column, chosen_unit, encoding):
            if record.skipped:
                skipped[record.skipped] += 1
            else:
                yield record.text

    with quietly():
        model = load(workspace, version)
        metrics = model.score(texts(model))
    if as_json:
        return show_json({**metrics, "skipped": skipped})
    show(f"{metrics['tokens']:,.0f} tokens: {describe_metrics(metrics)}")
    return tell(f"Skipped: {describe_counts(skipped)}") if skipped else None


def classify(
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT]...")] = None,
    paths: Annotated[
        list[str] | None, Option("--input", help="Classify every record of this input.")
    ] = None,
    text_column: options.TextColumn = None,
    unit: options.Unit = None,
    encoding: options.Encoding = None,
    version: options.Version = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Label texts. An empty row keeps its place, with no label."""
    if bool(texts) == bool(paths):
        raise InputError("Give either texts to classify or --input PATH.")
    records = [Record(text, skipped=None if text.strip() else "empty") for text in texts or []]
    with quietly():
        model = load(workspace, version)
        if paths:
            found = _records(paths, workspace, text_column, unit, encoding, task="classify")
            records = [record for record in found if record.skipped not in NOT_ROWS]
        answers = iter(model.classify(record.text for record in records if not record.skipped))
    rows = [
        {"label": None, "probability": None, "skipped": record.skipped}
        if record.skipped
        else next(answers)._asdict()
        for record in records
    ]
    if as_json:
        return show_json({"predictions": rows})
    lines = (
        f"-\t{row['skipped']}" if "skipped" in row else f"{row['label']}\t{row['probability']:.3f}"
        for row in rows
    )
    return print(visible("\n".join(lines)))


def embeddings(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write the two files.")],
    version: options.Version = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Write vecs.tsv and meta.tsv for the TensorFlow Embedding Projector."""
    with quietly():
        vectors = WordVectors(load(workspace, version))
    files = vectors.write(folder)
    if as_json:
        return show_json({"words": len(vectors.words), "files": [str(file) for file in files]})
    return show(f"Wrote {len(vectors.words):,} words to {files[0]} and {files[1]}.")


def neighbours(
    word: str,
    top: Annotated[int, Option(min=1, help="How many words to list.")] = 10,
    version: options.Version = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """List the words whose vectors are nearest to a word's."""
    with quietly():
        found = WordVectors(load(workspace, version)).neighbours(word, top)
    if as_json:
        return show_json({"neighbours": [neighbour._asdict() for neighbour in found]})
    return show_table((near, f"{similarity:.3f}") for near, similarity in found)


def _records(
    inputs: list[str],
    workspace: Path,
    text_column: str | None,
    unit: str | None,
    encoding: str | None,
    task: str | None = None,
) -> Iterator[Record]:
    given = options.overrides(None, task, text_column=text_column, unit=unit, encoding=encoding)
    settings = load_settings(None, None, given)
    for source in find_sources(inputs, settings, str(workspace)):
        yield from read_records(source, settings, labelled=False)
