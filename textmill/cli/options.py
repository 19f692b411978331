"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from textmill.pipeline.config import load_places, parse_assignment
from textmill.schemas.errors import InputError
from textmill.schemas.job import DEFAULT_WORKSPACE
from textmill.schemas.records import Unit
from textmill.schemas.registry import TASKS
from textmill.schemas.settings import DataSettings, Settings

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
InputsOrConfig = Annotated[
    list[str] | None,
    Argument(
        metavar="[INPUT]...",
        help="Files, folders, globs, gs:// paths or tfds:NAME. Default: the config file's.",
    ),
]
WorkspaceOrConfig = Annotated[
    str | None,
    Option(
        metavar="DIR",
        help=f"Where the versions live. Default: the config file's, or {WORKSPACE}.",
    ),
]
Force = Annotated[bool, Option("--force", help="Train even if nothing has changed.")]
Accept = Annotated[
    bool, Option("--accept", help="Waive every comparison with the served model and its data.")
]
Purge = Annotated[
    bool, Option("--purge", help="Train from scratch, then delete what holds removed text.")
]
BeamArgs = Annotated[list[str] | None, Option("--beam-arg", help="An option for Beam. Repeatable.")]


def _input_option(text: str, *names: str) -> Any:
    return Option(*names, help=text, rich_help_panel="Input")


LabelColumn = Annotated[
    list[str] | None,
    _input_option("The column that holds the label. Repeat it for columns of 0 and 1."),
]


@dataclass
class InputOptions:
    """How to read the input. Each is the `data` setting of its name."""

    text_column: Annotated[
        list[str] | None,
        _input_option("The column that holds the text. Repeat it to join several."),
    ] = None
    authors: Annotated[
        list[str] | None, _input_option("Keep only this author's messages. Repeatable.", "--author")
    ] = None
    unit: Annotated[Unit | None, _input_option("What one record of a text file is.")] = None
    encoding: Annotated[str | None, _input_option("The files' encoding. Default: detected.")] = None

    def overrides(self) -> dict[str, Any]:
        """The command line's settings, by dotted key."""
        given = {name: getattr(self, name, None) for name in DataSettings.model_fields}
        return {f"data.{name}": value for name, value in given.items() if value}


@dataclass
class SettingsOptions(InputOptions):
    recipe: Annotated[
        str | None, Option(help="Start from a recipe; `textmill recipes` lists them.")
    ] = None
    config: Annotated[
        Path | None, Option(help="A YAML file of settings, inputs and the workspace.")
    ] = None
    assignments: Annotated[
        list[str] | None,
        Option(
            "--set", metavar="KEY=VALUE", help="One setting, like training.epochs=5. Repeatable."
        ),
    ] = None

    def overrides(self) -> dict[str, Any]:
        return dict(map(parse_assignment, self.assignments or [])) | super().overrides()

    def places(self, inputs: list[str] | None, workspace: str | None) -> tuple[list[str], str]:
        """The command line's, or else the config file's."""
        written = load_places(self.config)
        if not (inputs or written.inputs):
            raise InputError("There is no input. Name it here, or as `inputs` in a --config file.")
        return inputs or written.inputs, workspace or written.workspace


@dataclass
class TrainingOptions(SettingsOptions):
    task: Annotated[
        Literal[tuple(TASKS)] | None,  # type: ignore[valid-type]
        Option(help=f"What the model does. Default: {Settings.model_fields['task'].default}."),
    ] = None
    encoder: Annotated[
        str | None,
        Option(metavar="NAME|FOLDER", help="Add a pretrained sentence encoder to a classifier."),
    ] = None
    word_list: Annotated[
        str | None, Option(metavar="FILE", help="Words for completions to fall back on.")
    ] = None
    never_list: Annotated[
        str | None, Option(metavar="FILE", help="Words and phrases never to offer or generate.")
    ] = None
    label_column: LabelColumn = None
    validation: Annotated[
        list[str] | None, _input_option("Use this input as the validation split.")
    ] = None
    test: Annotated[list[str] | None, _input_option("Use this input as the test split.")] = None

    def overrides(self) -> dict[str, Any]:
        given = {
            "task": self.task,
            "model.encoder": self.encoder,
            "completion.word_list": self.word_list,
            "completion.never_list": self.never_list,
        }
        return super().overrides() | {key: value for key, value in given.items() if value}


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Typer knows only flat parameters, so one that is a dataclass is spread into its fields."""
    own = signature(command).parameters
    groups: dict[str, Any] = {
        name: one.annotation for name, one in own.items() if is_dataclass(one.annotation)
    }

    @wraps(command)
    def gathered(**arguments: Any) -> None:
        for name, group in groups.items():
            arguments[name] = group(**{one.name: arguments.pop(one.name) for one in fields(group)})
        command(**arguments)

    flat = [
        one.replace(kind=Parameter.KEYWORD_ONLY)
        for name in own
        for one in (signature(groups[name]).parameters.values() if name in groups else [own[name]])
    ]
    gathered.__signature__ = Signature(flat)  # type: ignore[attr-defined]
    gathered.__annotations__ = {one.name: one.annotation for one in flat}
    return gathered
