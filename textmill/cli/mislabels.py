"""`mislabels`."""

from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from textmill.cli import options
from textmill.cli.output import quietly, show, show_json, show_table
from textmill.cli.result_files import refuse_as_output, writing
from textmill.text.redaction import quote

_SHOWN = 20
_COLUMNS = {"file": "string", "line": "int64", "row": "int64"}
_COLUMNS |= dict.fromkeys(["text", "label", "suggested"], "string")
_COLUMNS |= dict.fromkeys(["probability", "label_probability"], "float64")


def mislabels(
    given: options.InputOptions,
    inputs: Annotated[
        list[str] | None, Argument(metavar="[INPUT]...", help="Default: that of the last run.")
    ] = None,
    label_column: options.LabelColumn = None,
    output: Annotated[
        Path | None, Option(help="Write them all, as .jsonl, .csv or .parquet.")
    ] = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """List the records whose labels are likeliest to be wrong."""
    from textmill.pipeline import mislabelling

    with ExitStack() as stack:
        write = output and stack.enter_context(writing(output))
        with quietly():
            data = asdict(given) | {"label_column": label_column}
            settings, sources = mislabelling.find_input(workspace, inputs, data)
            refuse_as_output(output, sources)
            found = mislabelling.find_mislabels(workspace, settings, sources)
        rows = [one._asdict() for one in found]
        if write:
            write(_COLUMNS, [rows])
    if as_json:
        listed = {"output": str(output)} if output else {"mislabels": rows}
        return show_json({"suspects": len(rows)} | listed)
    if found:
        lines = (
            (
                f"{one.file}:{one.line}" if one.line else f"{one.file}, row {one.row}",
                one.label,
                f"{one.suggested} {one.probability:.0%}",
                quote(one.text),
            )
            for one in found[:_SHOWN]
        )
        show_table(lines, "Where", "Label", "Suggested", "Text")
    more = f"{output} has them all" if output else "--output writes them all"
    return show(f"Out of fold, the model disagrees with {len(found):,} labels. {more}.")
