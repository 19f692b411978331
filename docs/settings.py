"""Prints the settings page from the config model. `make docs` saves it as settings.md."""

import json
from collections.abc import Iterator
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from textmill.schemas.settings import OneOf, Section, Settings

INTRODUCTION = """\
# Settings

Settings come from the defaults, then `--recipe`, then `--config FILE.yaml`, then
`--set KEY=VALUE` and the other options. An unknown key is an error that names the nearest one.

```yaml
model:
  network: gru
  layers: [256, 256]
training.max_minutes: 10
```

```sh
textmill run songs/ --config my.yaml --set training.epochs=5 --set 'data.drop=[Chorus, Verse]'
```

The file may also hold `inputs` and `workspace`, for `run`, `inspect` and `deploy compile`.
Arguments override them, and a relative path starts at the current folder.

An automatic setting is fitted to the task and corpus, or else left unset.
`null` makes a setting automatic again."""


def row(key: str, field: FieldInfo) -> str:
    kinds = [field.annotation, *get_args(field.annotation)]
    rules = [*field.metadata, *(rule for kind in kinds for rule in get_args(kind))]
    checks = [getattr(rule, "func", None) for rule in rules]
    names = [name for check in checks if isinstance(check, OneOf) for name in check.names()]
    names += [name for kind in kinds if get_origin(kind) is Literal for name in get_args(kind)]
    choices = [f"`{name}`" for name in names]
    default = (
        "automatic" if field.default is None else f"`{json.dumps(field.default)}`".replace('"', "")
    )
    one_of = f" One of {', '.join(choices)}." if choices else ""
    return f"| `{key}` | {default} | {field.description}{one_of} |"


def page() -> Iterator[str]:
    heading = "\n| Key | Default | Meaning |\n| --- | --- | --- |"
    yield INTRODUCTION
    yield heading
    for name, field in Settings.model_fields.items():
        if isinstance(field.default, Section):
            section = type(field.default)
            yield f"\n## {name}\n\n{section.__doc__}\n{heading}"
            yield from (row(f"{name}.{key}", inner) for key, inner in section.model_fields.items())
        else:
            yield row(name, field)


if __name__ == "__main__":
    print(*page(), sep="\n")
