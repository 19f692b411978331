"""Builds the settings from defaults, then a recipe, then a config file, then options."""

import difflib
from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, Field, ValidationError

from textmill.schemas.errors import InputError
from textmill.schemas.job import DEFAULT_WORKSPACE
from textmill.schemas.settings import OneOrMany, Section, Settings


def recipes() -> dict[str, str]:
    """Each recipe's YAML, by name."""
    found = sorted((files(__package__) / "recipes").iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".yaml"): file.read_text(encoding="utf-8") for file in found}


def recipe_text(name: str) -> str:
    if name not in recipes():
        raise InputError(f"There is no recipe {name!r}. The recipes are {', '.join(recipes())}.")
    return recipes()[name]


def setting_names(section: type[Section] = Settings) -> Iterator[str]:
    for name, field in section.model_fields.items():
        if isinstance(field.default, Section):
            yield from (f"{name}.{inner}" for inner in setting_names(type(field.default)))
        else:
            yield name


class _TextLoader(yaml.BaseLoader):
    """Leaves values as text for pydantic to convert, so that `no` or `007` can name a column."""

    def construct_scalar(self, node: Any) -> Any:
        is_null = node.style is None and node.value in ("null", "~", "")
        return None if is_null else node.value


def _parse_yaml(text: str | bytes, name: str) -> Any:
    try:
        return yaml.load(text, _TextLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{name}, line {mark.line + 1}" if mark else name
        raise InputError(f"{place}: not valid YAML ({getattr(error, 'problem', error)}).") from None


def parse_assignment(assignment: str) -> tuple[str, Any]:
    """`key=value`, as given to --set. A value in square brackets is a list."""
    key, equals, value = assignment.partition("=")
    if not equals:
        raise InputError(f"--set {assignment}: write it as key=value, like training.epochs=5.")
    if value == "null" or (value.startswith("[") and value.endswith("]")):
        return key.strip(), _parse_yaml(value, f"--set {key}")
    return key.strip(), value


def flatten(layer: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in layer.items():
        if isinstance(value, Mapping):
            yield from ((f"{key}.{name}", inner) for name, inner in flatten(value))
        elif value is not None or key not in Settings.model_fields:  # a heading with nothing under
            yield str(key), value


def _read_config(path: str | Path | None) -> Mapping[str, Any]:
    if not path:
        return {}
    try:
        layer = _parse_yaml(Path(path).read_bytes(), str(path)) or {}
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path given to --config.") from None
    if not isinstance(layer, dict):
        raise InputError(f"{path}: expected settings, as lines of `key: value`.")
    return layer


class Places(BaseModel):
    """What a config file may hold beside the settings. They say nothing of the model."""

    inputs: Annotated[list[str], OneOrMany] = []
    workspace: Annotated[str, Field(min_length=1)] = DEFAULT_WORKSPACE


def load_places(config: str | Path | None) -> Places:
    try:
        return Places.model_validate(_read_config(config))
    except ValidationError:
        raise InputError(
            f"{config}: `inputs` takes a path or a list of them, and `workspace` a path."
        ) from None


def _unknown(key: str) -> InputError:
    if key in Places.model_fields:
        return InputError(f"{key!r} is no setting. Give it as an argument, or in the config file.")
    names = [*setting_names(), *Places.model_fields]
    by_ending = {name.rpartition(".")[2]: name for name in names}
    close = difflib.get_close_matches(key.rpartition(".")[2], by_ending, n=1, cutoff=0.7)
    nearest = by_ending[close[0]] if close else difflib.get_close_matches(key, names, 1, 0)[0]
    return InputError(f"Unknown setting {key!r}. The nearest is {nearest!r}.")


def load_settings(
    recipe: str | None,
    config: str | Path | None,
    options: Mapping[str, Any],
    defaults: Mapping[str, Any] | None = None,
) -> Settings:
    """Keys may be nested or dotted."""
    layers = [
        defaults or {},
        _parse_yaml(recipe_text(recipe), recipe) if recipe else {},
        {
            key: value
            for key, value in _read_config(config).items()
            if key not in Places.model_fields
        },
        options,
    ]
    nested: dict[str, Any] = {}
    for key, value in (pair for layer in layers for pair in flatten(layer)):
        if key not in setting_names():
            raise _unknown(key)
        section, _, name = key.rpartition(".")
        (nested.setdefault(section, {}) if section else nested)[name] = value
    try:
        return Settings.model_validate(nested)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(part) for part in first["loc"][:2])
        problem = first["msg"].removeprefix("Value error, ")
        place = f"Bad value {first['input']!r} for {key}" if key else "The settings disagree"
        raise InputError(f"{place}: {problem[0].lower()}{problem[1:]}.") from None
