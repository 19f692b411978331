"""`inspect` and `vectorize`: commands on the input alone."""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from textmill.cli import options
from textmill.cli.output import (
    describe_counts,
    describe_tally,
    quietly,
    show,
    show_json,
    show_table,
)
from textmill.corpus import inspection
from textmill.corpus.discovery import find_sources
from textmill.corpus.reading import NOT_ROWS
from textmill.corpus.records import read_records
from textmill.pipeline.config import load_settings
from textmill.schemas import limits
from textmill.schemas.errors import InputError
from textmill.schemas.inspection import Inspection, Lengths
from textmill.text.batching import batches
from textmill.text.morphemes import split_morphemes
from textmill.workarounds.slow_imports import import_tensorflow

_LISTED = 12
_NOTEBOOK_TOKENS = {
    "text.tokenizer": "keras",
    "text.mask_secrets": False,
    "text.min_count": 1,
    "text.vocabulary_size": limits.VOCABULARY_SIZE,
}


def inspect(
    given: options.TrainingOptions,
    inputs: options.InputsOrConfig = None,
    workspace: options.WorkspaceOrConfig = None,
    as_json: options.Json = False,
) -> None:
    """Show what `run` would read. Nothing is trained or written."""
    inputs, workspace = given.places(inputs, workspace)
    settings = load_settings(given.recipe, given.config, given.overrides())
    with quietly():
        found = inspection.inspect(find_sources(inputs, settings, workspace), settings)
    show_json(found.model_dump(mode="json")) if as_json else _show_inspection(found)


def vectorize(
    inputs: options.Inputs,
    mode: Annotated[Literal["binary", "count", "freq", "tfidf"], Option(help="A cell's value.")],
    given: options.SettingsOptions,
    output: Annotated[Path, Option(help="For scipy.sparse.load_npz.")] = Path("matrix.npz"),
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Write a sparse document-term matrix, with a row for each input row, and its words."""
    settings = load_settings(given.recipe, given.config, given.overrides(), _NOTEBOOK_TOKENS)
    if output.suffix != ".npz":
        raise InputError(f"--output {output}: the name must end in .npz.")
    words_file = output.with_suffix(".words.json")
    with quietly():
        sources = find_sources(inputs, settings, workspace)
        records = (r for s in sources for r in read_records(s, settings, labelled=False))
        texts = ("" if r.skipped else r.text for r in records if r.skipped not in NOT_ROWS)
        if settings.text.morphemes:
            texts = (split_morphemes(text) for text in texts)
        import_tensorflow()
        from scipy import sparse

        from textmill.text.document_terms import document_terms

        matrix, words = document_terms(batches(texts), mode, settings)
    try:
        sparse.save_npz(output, matrix)
        words_file.write_text(json.dumps(words, ensure_ascii=False), encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}.") from None
    rows, columns = matrix.shape
    if as_json:
        files = {"matrix": str(output), "words": str(words_file)}
        return show_json({"rows": rows, "columns": columns, **files})
    return show(f"Wrote {rows:,} rows to {output}, and the {columns:,} words to {words_file}.")


def _spread(lengths: Lengths) -> str:
    each = f"{lengths.min:,} to {lengths.max:,} in a record, median {lengths.median:,}"
    return f"{lengths.total:,} in all; {each}"


def _first_few(counts: dict[str, int]) -> str:
    more = f", and {len(counts) - _LISTED:,} more" if len(counts) > _LISTED else ""
    return describe_tally(dict(list(counts.items())[:_LISTED])) + more


def _show_inspection(found: Inspection) -> None:
    overview = {
        "Files": f"{found.files:,}",
        "Encodings": describe_counts(found.encodings),
        "Records": f"{found.records:,}",
        "Given as": describe_counts(found.splits) if found.records > found.splits["train"] else "",
        "Skipped": describe_tally(found.skipped),
        "Words": _spread(found.words),
        "Characters": _spread(found.characters),
        "Labels": _first_few(found.labels),
        "Authors": _first_few(found.authors),
    }
    show_table(row for row in overview.items() if row[1])
    show()
    rows = []
    for file in found.sources[:_LISTED]:
        roles = dict.fromkeys(file.text_columns, " (text)")
        roles |= dict.fromkeys(file.label_columns, " (label)")
        columns = ", ".join(name and name + roles.get(name, "") for name in file.columns)
        rows.append(
            (file.name, file.format or "", file.encoding or "", f"{file.records:,}", columns)
        )
    show_table(rows, "File", "Format", "Encoding", "Records", "Columns")
    if found.files > _LISTED:
        show(f"and {found.files - _LISTED:,} more; --json lists them all")
    show("\nSample", "bold")
    for text in found.sample[:5]:
        line = " ".join(text[:200].split())
        show(line if len(line) <= 100 else f"{line[:99]}…")
