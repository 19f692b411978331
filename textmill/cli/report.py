"""`report`."""

import webbrowser
from typing import Annotated

from typer import Option

from textmill.cli import options
from textmill.cli.output import show, show_json, tell
from textmill.schemas.errors import InputError
from textmill.workspace.layout import Workspace
from textmill.workspace.reports import find_report


def report(
    version: Annotated[
        int | None, Option(help="The run that pushed this version, instead of the latest.")
    ] = None,
    open_it: Annotated[bool, Option("--open", help="Open it in a browser.")] = False,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Print the path of the latest run's HTML report."""
    home = Workspace(workspace)
    found = find_report(home.reports, version)
    if found is None and version is not None:
        raise InputError(
            f"There is no report of version {version} in {workspace}. Only those of recent runs "
            "are kept; `textmill versions` shows every version's metrics."
        )
    if found is None:
        raise InputError(
            f"There is no report in {workspace}. `textmill run INPUT` writes one, or name another "
            "workspace with --workspace."
        )
    path = found.resolve()
    if as_json:
        show_json({"report": str(path)})
    else:
        show(str(path))
    if open_it and home.in_bucket:
        tell("A browser cannot open a gs:// path. The report is one file: download it.")
    elif open_it and not webbrowser.open(path.as_uri()):
        tell("No browser was found. The report is one file: copy it to a machine that has one.")
