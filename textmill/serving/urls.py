"""TensorFlow Serving's REST paths, read as its http_rest_api_util.cc reads them."""

import re
from typing import NamedTuple

from textmill.schemas.errors import InputError

_VERSION = r"(?:/versions/(?P<version>[0-9]{1,18})|/labels/(?P<label>[^/:]+))?"
_PATHS = {
    "GET": rf"/v1/models/(?P<name>[^/:]+){_VERSION}(?:/(?P<call>metadata))?",
    "POST": rf"/v1/models/(?P<name>[^/:]+){_VERSION}:(?P<call>(?-i:predict))",
}


class Address(NamedTuple):
    name: str
    version: int | None
    call: str


def parse_path(method: str, path: str) -> Address:
    """With its query, which TensorFlow Serving takes for a part of the path."""
    if method not in _PATHS or not (found := re.fullmatch(_PATHS[method], path, re.IGNORECASE)):
        raise InputError(f"Malformed request: {method} {path:.200}")
    if found["label"]:
        raise InputError(f"Unrecognized servable version label: {found['label']:.200}")
    version = int(found["version"]) if found["version"] else None
    call = found["call"] if found["call"] in ("predict", "metadata") else "status"
    return Address(found["name"], version, call)
