"""`export`."""

from typing import Annotated

from typer import Argument

from textmill.cli import options
from textmill.cli.output import quietly, show, show_json


def export(
    folder: Annotated[str, Argument(metavar="DIR", help="A new folder, or an earlier export's.")],
    version: options.Version = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Write a version for the browser, and for Python without TensorFlow."""
    from textmill.pipeline import exporting

    with quietly():
        done = exporting.export(folder, workspace, version=version)
    if as_json:
        return show_json(done._asdict())
    return show(f"Wrote {done.bytes / 1e6:.2f} MB to {done.path}.")
