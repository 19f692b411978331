"""A pandas DataFrame or a list of strings as input."""

import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from textmill.corpus.readers.json_rows import JsonReader
from textmill.corpus.source import Source
from textmill.schemas.errors import InputError
from textmill.storage.filesystem import explained

INPUT = "memory:"
_STAGED = "input-from-memory.jsonl"
_LIKE_A_PATH = re.compile(r"(gs://|tfds:).*|.*(\.[A-Za-z]\w{0,7}|[/*])|\S*/\S*")


def as_json_lines(given: Any) -> bytes | None:
    """None if it is a path, or a list of which half or more look like paths."""
    if isinstance(given, str | os.PathLike):
        return None
    if hasattr(given, "to_json"):
        table = given if given.ndim > 1 else given.to_frame(0)
        table = table.set_axis(["text"], axis=1) if list(table.columns) == [0] else table
        if not table.columns.is_unique:
            raise InputError("The DataFrame has two columns of one name. Rename or drop one.")
        options = {"date_format": "iso", "default_handler": str}
        return (
            b"" if table.empty else table.to_json(orient="records", lines=True, **options).encode()
        )
    if 2 * sum(map(_is_path, given[:100])) >= len(given[:100]):
        return None
    return "".join(json.dumps({"text": text}, default=str) + "\n" for text in given).encode()


def _is_path(item: Any) -> bool:
    if isinstance(item, str) and len(item) < 1000:
        return bool(_LIKE_A_PATH.fullmatch(item)) or os.path.lexists(os.path.expanduser(item))  # noqa: PTH111
    return isinstance(item, os.PathLike)


def find(workspace: str, content: bytes | None) -> Source:
    """The caller has the content. The pipeline's processes read its copy in the workspace."""
    path, name = Path(workspace, _STAGED).absolute(), "in-memory input"
    if content == b"":
        raise InputError("The DataFrame is empty.")
    with explained(INPUT):
        size = len(content) if content else path.stat().st_size
    opener = partial(io.BytesIO, content) if content else None
    return Source(str(path), name, size, format=JsonReader.name, encoding="utf-8", opener=opener)


@contextmanager
def staged(workspace: str, content: bytes | None) -> Iterator[None]:
    """Enter it under the workspace's lock. It also removes the copy that a killed run left."""
    path = Path(workspace, _STAGED)
    try:
        if content:
            path.write_bytes(content)
        yield
    finally:
        path.unlink(missing_ok=True)
