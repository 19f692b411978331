"""Checks of single settings."""

import codecs
import re
from collections.abc import Callable, Iterable
from pathlib import PurePath
from typing import Any, NamedTuple

import re2


def as_list(value: Any) -> list:
    values = value if isinstance(value, list | tuple) else [value]
    return [str(one) if isinstance(one, PurePath) else one for one in values]


def one_or_several(names: str | list[str]) -> str | list[str]:
    """One name is stored the same way however it was given, since settings are hashed."""
    return names[0] if isinstance(names, list) and len(names) == 1 else names


def known_encoding(name: str) -> str:
    try:
        "".encode(name)  # unlike lookup, this refuses codecs such as hex
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(f"{name!r} is not an encoding; try utf-8, cp1252 or cp949") from None


def valid_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
    return pattern


def valid_replacement(pair: tuple[str, str]) -> tuple[str, str]:
    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(pair[0], options)
    except re2.error:
        raise ValueError(f"{pair[0]!r} is not an RE2 pattern, which has no lookaround") from None
    return pair


class OneOf(NamedTuple):
    """Checks a name against a registry, which may grow after this module is loaded."""

    names: Callable[[], Iterable[str]]

    def __call__(self, name: str) -> str:
        if name not in self.names():
            raise ValueError(f"it must be one of {', '.join(self.names())}")
        return name
