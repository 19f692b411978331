"""Results to stdout, messages to stderr, and library noise to neither."""

import functools
import json
import os
import re
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import typer
from rich.console import Console
from rich.table import Table

from textmill.schemas.errors import TextmillError
from textmill.text.display import visible

_INTERRUPTED = 128 + signal.SIGINT
_encode = json.JSONEncoder(ensure_ascii=False).encode
# JSON allows these as they are, but a terminal obeys them or a reader ends the line there.
_RISKY_IN_JSON = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

# Users' text passes through these, so neither reads markup or emoji codes in it.
results = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
messages = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def show(text: str = "", style: str | None = None) -> None:
    results.print(visible(text), style=style)


def tell(text: str = "", style: str | None = None) -> None:
    messages.print(visible(text), style=style)


def as_json_line(value: Mapping[str, Any]) -> str:
    return _RISKY_IN_JSON.sub(lambda match: json.dumps(match[0])[1:-1], _encode(value))


def show_json(result: Mapping[str, Any]) -> None:
    print(as_json_line(result))


def show_table(rows: Iterable[Iterable[object]], *headings: str) -> None:
    table = Table(box=None, show_header=bool(headings), pad_edge=False)
    cells = [[visible(cell) for cell in row] for row in rows]
    for heading in headings or [""] * max(map(len, cells), default=0):
        table.add_column(heading, overflow="fold")
    for row in cells:
        table.add_row(*row)
    # Off a terminal, a row is one line however long it is.
    width = results.width if results.is_terminal else 10_000
    for line in results.render_lines(table, results.options.update_width(width), pad=False):
        results.print("".join(segment.text for segment in line).rstrip())


def describe_counts(counts: Mapping[Any, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def describe_tally(counts: Mapping[str, int]) -> str:
    """For names that cannot follow a number, such as labels and reasons."""
    return ", ".join(f"{name} ({count:,})" for name, count in counts.items())


@contextmanager
def quietly() -> Iterator[None]:
    """Silence TensorFlow and the JVM, which write to the file descriptor, not to sys.stderr."""
    original = os.dup(2)
    with tempfile.TemporaryFile() as noise:
        os.dup2(noise.fileno(), 2)
        try:
            yield
        finally:
            sys.stderr.flush()
            os.dup2(original, 2)
            os.close(original)


@contextmanager
def sigterm_as_ctrl_c() -> Iterator[None]:
    """So that a scheduler's SIGTERM leaves no scratch files behind, and no job on a cluster."""
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)


def reporting_errors(command: Callable[..., None]) -> Callable[..., None]:
    """End every failure with one message and its exit code."""

    @functools.wraps(command)
    def guarded(**arguments: Any) -> None:
        try:
            return command(**arguments)
        except TextmillError as error:
            message, code = str(error), error.exit_code
        except KeyboardInterrupt as interruption:
            notes = getattr(interruption, "__notes__", [])
            message, code = " ".join(["Interrupted.", *notes]), _INTERRUPTED
        except (typer.Exit, BrokenPipeError):
            raise
        except Exception as error:
            with tempfile.NamedTemporaryFile(
                "w", prefix="textmill-", suffix=".log", delete=False
            ) as log:
                traceback.print_exc(file=log)
            fault = f"textmill failed with {type(error).__name__}: {error}"[:300]
            message, code = f"{fault}\nThe log is {log.name}", 1
        report_failure(message, code, arguments.get("as_json", False))
        raise typer.Exit(code)

    return guarded


def report_failure(message: str, exit_code: int, as_json: bool) -> None:
    tell(message if exit_code == _INTERRUPTED else f"Error: {message}", "red")
    if as_json:
        printable = message.encode(errors="backslashreplace").decode()  # a path may not be UTF-8
        show_json({"error": printable, "exit_code": exit_code})
