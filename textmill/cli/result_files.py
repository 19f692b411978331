"""Writes rows as JSON Lines, CSV or Parquet. The file appears whole or not at all."""

import csv
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from textmill.cli.output import as_json_line
from textmill.corpus.listing import identity
from textmill.corpus.source import Source
from textmill.runtime.answers import Row
from textmill.schemas.errors import InputError
from textmill.storage.paths import flush
from textmill.text.display import visible

Chunks = Iterable[list[Row]]
Columns = dict[str, Any]  # as `Question.columns` gives them

# Spreadsheets skip leading blanks, and East Asian ones take the full-width signs too.
_FORMULA = re.compile(r"[\t\r\n]|[\s\ufeff]*[-+=@－＋＝＠]")
_NUMBER = re.compile(r"[-+][0-9]+(\.[0-9]+)?")


def as_cell(text: str) -> str:
    """Text that a spreadsheet and a terminal will only show."""
    text = visible(text)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _as_csv(value: Any) -> Any:
    """Of a list of objects, only the first field of each, such as the label."""
    if isinstance(value, list):
        value = "; ".join(next(iter(one.values())) for one in value)
    return as_cell(value) if isinstance(value, str) else value


def _write_json_lines(path: Path, columns: Columns, chunks: Chunks) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{as_json_line(row)}\n" for rows in chunks for row in rows)


def _write_csv(path: Path, columns: Columns, chunks: Chunks) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerow(map(as_cell, columns))
        # Quoted, for the spreadsheets that also split at semicolons and tabs.
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(
            [_as_csv(cell) for cell in map(row.get, columns)] for rows in chunks for row in rows
        )


def _write_parquet(path: Path, columns: Columns, chunks: Chunks) -> None:
    import pyarrow
    import pyarrow.parquet

    schema = pyarrow.schema(
        (name, pyarrow.list_(pyarrow.struct([*kind.items()])) if isinstance(kind, dict) else kind)
        for name, kind in columns.items()
    )
    with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, schema) as writer:
        for rows in chunks:
            writer.write_table(pyarrow.Table.from_pylist(rows, schema))


_WRITERS = {
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
    ".csv": _write_csv,
    ".parquet": _write_parquet,
}


def refuse_as_output(output: Path | None, sources: Iterable[Source]) -> None:
    if output and identity(str(output.expanduser())) in {identity(s.path) for s in sources}:
        raise InputError(f"--output {output}: is also an input. Write it somewhere else.")


@contextmanager
def writing(path: Path) -> Iterator[Callable[[Columns, Chunks], None]]:
    """A path that cannot be written is refused on entry, before the work is done."""
    if path.parts[:1] == ("gs:",):
        raise InputError("--output must be a local file. Copy it to the bucket afterwards.")
    if not (write := _WRITERS.get(path.suffix.lower())):
        raise InputError(f"--output {path}: the name must end in .jsonl, .csv or .parquet.")
    with _explained(path):
        target = Path(os.path.realpath(path.expanduser()))
        if target.exists() and not target.is_file():
            raise InputError(f"--output {path}: is not a regular file. Name a file to write.")
        draft = target.with_name(f".textmill-{os.getpid()}.draft")
        draft.touch()
    try:
        if target.exists():
            shutil.copymode(target, draft)
        yield partial(_explained(path)(write), draft)
        with _explained(path):
            flush(draft)
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
