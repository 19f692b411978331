"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from textmill.pipeline.config import parse_assignment
from textmill.schemas.job import DEFAULT_WORKSPACE

WORKSPACE = DEFAULT_WORKSPACE

# Text, because a Path would turn gs:// into gs:/.
Workspace = Annotated[
    str, Option(metavar="DIR", help="Where versions, logs and the pipeline's files live.")
]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
Version = Annotated[int | None, Option(help="Use this version instead of the served one.")]
Inputs = Annotated[
    list[str], Argument(metavar="INPUT...", help="Files, folders, globs, gs:// paths or tfds:NAME.")
]
Task = Annotated[
    Literal["next-word", "classify"] | None, Option(help="What the model does. Default: next-word.")
]
Force = Annotated[bool, Option("--force", help="Train even if nothing has changed.")]
Accept = Annotated[
    bool, Option("--accept", help="Waive every comparison with the served model and its data.")
]
BeamArgs = Annotated[list[str] | None, Option("--beam-arg", help="An option for Beam. Repeatable.")]
Recipe = Annotated[str | None, Option(help="Start from a recipe; `textmill recipes` lists them.")]
Config = Annotated[Path | None, Option(help="A YAML file of settings.")]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="One setting, like training.epochs=5. Repeatable."),
]


def _input_option(text: str) -> Any:
    return Option(help=text, rich_help_panel="Input")


TextColumn = Annotated[str | None, _input_option("The column that holds the text.")]
LabelColumn = Annotated[str | None, _input_option("The column that holds the label.")]
Validation = Annotated[list[str] | None, _input_option("Use this input as the validation split.")]
Test = Annotated[list[str] | None, _input_option("Use this input as the test split.")]
Unit = Annotated[
    Literal["line", "paragraph", "file"] | None, _input_option("What one record of a text file is.")
]
Encoding = Annotated[str | None, _input_option("The files' encoding. Default: detected.")]


def overrides(
    assignments: list[str] | None, task: str | None = None, **data: Any
) -> dict[str, Any]:
    """The command line's settings, by dotted key."""
    given = {"task": task} | {f"data.{name}": value for name, value in data.items()}
    return dict(map(parse_assignment, assignments or [])) | {k: v for k, v in given.items() if v}
