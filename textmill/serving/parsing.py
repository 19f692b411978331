"""A predict request's JSON, read as TensorFlow Serving's json_tensor.cc reads it."""

import json
import re
from base64 import b64decode
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError

from textmill.schemas import limits
from textmill.schemas.errors import InputError
from textmill.schemas.signatures import REFUSALS

Columns = dict[str, list]


def _is_base64(value: Any) -> bool:
    return isinstance(value, dict) and list(value) == ["b64"] and isinstance(value["b64"], str)


def is_named(value: Any) -> bool:
    return isinstance(value, dict) and not _is_base64(value)


def _as_text(value: Any) -> Any:
    if _is_base64(value):  # blanks are skipped, and the padding may be left out
        digits = re.sub(r"\s", "", value["b64"])
        return b64decode(digits + "=" * (-len(digits) % 4), validate=True).decode()
    return value.encode().decode() if isinstance(value, str) else value  # no lone surrogate


def _as_float32(value: float) -> float:
    with np.errstate(over="ignore"):
        return float(np.float32(value))


_COLUMN_TYPES: dict[str, TypeAdapter] = {
    "string": TypeAdapter(list[Annotated[str, BeforeValidator(_as_text)]]),
    "bool": TypeAdapter(list[bool]),
    "int32": TypeAdapter(list[Annotated[int, Field(ge=-(2**31), lt=2**31)]]),
    "float32": TypeAdapter(list[Annotated[float, AfterValidator(_as_float32)]]),
}
_DECODER = json.JSONDecoder(object_pairs_hook=lambda pairs: dict(reversed(pairs)))


def parse(body: bytes) -> dict[str, Any]:
    """Of two members with one name the first counts, and what follows the object is ignored."""
    try:
        request, _ = _DECODER.raw_decode(body.decode("utf-8-sig").lstrip(" \t\r\n"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"The body is not JSON in UTF-8: {error}.") from None
    if not isinstance(request, dict) or ("instances" in request) == ("inputs" in request):
        raise InputError("The body must be an object with either `instances` or `inputs`.")
    return request


def transposed(instances: Any) -> list | Columns:
    """Row format as column format."""
    if not isinstance(instances, list) or not instances:
        raise InputError("`instances` must be a list of one or more rows.")
    if not any(map(is_named, instances)):
        return instances
    if not all(is_named(row) and row.keys() == instances[0].keys() for row in instances):
        raise InputError("Every row of `instances` must name the same inputs.")
    return {name: [row[name] for row in instances] for name in instances[0]}


def checked(given: Any, types: dict[str, str], by_row: bool) -> Columns:
    """Only the row format is refused for an input that the signature lacks."""
    if not is_named(given):
        given = dict.fromkeys(types, given) if len(types) == 1 else {}
    faults = {"Missing": types.keys() - given, "Unknown": given.keys() - types}
    if faults["Missing"] or (by_row and faults["Unknown"]):
        listed = (f"{how}: {', '.join(sorted(some)):.200}." for how, some in faults.items() if some)
        message = f"The signature's inputs are {', '.join(types)}. {' '.join(listed)}"
        raise InputError(message.encode(errors="replace").decode())
    if not all(isinstance(given[name], list) for name in types):
        raise InputError("Each input must be a list of values, one for each row.")
    if len({len(given[name]) for name in types}) > 1:
        raise InputError(REFUSALS["unequal"])
    if any(len(given[name]) > limits.REQUEST_ROWS for name in types):
        raise InputError(REFUSALS["rows"])
    columns = {name: _typed(name, given[name], kind) for name, kind in types.items()}
    if words_to_generate(columns) > limits.GENERATED_WORDS:
        raise InputError(REFUSALS["words"])
    return columns


def words_to_generate(columns: Columns) -> int:
    """Every row is computed until the longest ends."""
    words = columns.get("max_words", [])
    return len(words) * max(words, default=0)


def _typed(name: str, values: list, kind: str) -> list:
    try:
        return _COLUMN_TYPES[kind].validate_python(values, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{name}[{first['loc'][0]}] is no {kind}: {first['msg']}.") from None
