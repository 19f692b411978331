"""TensorFlow Serving's REST messages: predict in row and column format, status and metadata."""

import json
from base64 import b64decode
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from google.protobuf.json_format import MessageToDict
from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError
from pydantic_core import from_json
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from textmill.runtime.completion import Completion
from textmill.runtime.model import Model
from textmill.schemas import limits
from textmill.schemas.card import GRAPH_PATH
from textmill.schemas.errors import InputError, TooLargeError
from textmill.schemas.signatures import COMPLETION_CHARACTERS, GENERATE_DEFAULTS, MODEL_NAME

Columns = dict[str, list]


def _is_base64(value: Any) -> bool:
    return isinstance(value, dict) and list(value) == ["b64"] and isinstance(value["b64"], str)


def _is_named(value: Any) -> bool:
    return isinstance(value, dict) and not _is_base64(value)


def _decoded(value: Any) -> Any:
    return b64decode(value["b64"], validate=True).decode() if _is_base64(value) else value


_FLOAT_MAX = float(np.finfo(np.float32).max)
_COLUMN_TYPES: dict[str, TypeAdapter] = {
    "string": TypeAdapter(list[Annotated[str, BeforeValidator(_decoded)]]),
    "bool": TypeAdapter(list[bool]),
    "int32": TypeAdapter(list[Annotated[int, Field(ge=-(2**31), lt=2**31)]]),
    "float32": TypeAdapter(list[Annotated[float, Field(ge=-_FLOAT_MAX, le=_FLOAT_MAX)]]),
}


class Call(NamedTuple):
    """A predict request that has passed its checks."""

    signature: str
    columns: Columns
    by_row: bool
    raw: str | None
    """The input that must still be split into morphemes."""


class Servable:
    """One loaded version, as a client of TensorFlow Serving sees it."""

    def __init__(self, path: Path) -> None:
        self.model = Model(path)
        self.version = int(path.name)
        self._types = {
            signature: {
                name: spec.dtype.name
                for name, spec in sorted(function.structured_input_signature[1].items())
            }
            for signature, function in self.model.saved_model.signatures.items()
        }
        if "complete" in self.model.card.task_spec.actions:  # even without such a signature
            self._types["complete"] = {"after": "string", "text": "string"}
        graph = SavedModel.FromString((path / GRAPH_PATH).read_bytes()).meta_graphs[0]
        self._signature_defs = {
            name: MessageToDict(
                definition,
                always_print_fields_with_no_presence=True,
                preserving_proto_field_name=True,
            )
            for name, definition in graph.signature_def.items()
        }

    def warm_up(self) -> None:
        """A signature's first call is a hundred times slower than the next."""
        for signature, types in self._types.items():
            first = {
                name: [GENERATE_DEFAULTS.get(name, self.model.prepare("a "))] for name in types
            }
            self._call(signature, first, None)

    def status(self) -> dict[str, Any]:
        fine = {"error_code": "OK", "error_message": ""}
        entry = {"version": str(self.version), "state": "AVAILABLE", "status": fine}
        return {"model_version_status": [entry]}

    def metadata(self) -> dict[str, Any]:
        return {
            "model_spec": {"name": MODEL_NAME, "signature_name": "", "version": str(self.version)},
            "metadata": {"signature_def": {"signature_def": self._signature_defs}},
        }

    def check(self, body: bytes) -> Call:
        request = _parse(body)
        signature = request.get("signature_name", "")
        signature = "serving_default" if signature == "" else signature
        if not isinstance(signature, str) or signature not in self._types:
            raise InputError(f"signature_name must be one of {', '.join(sorted(self._types))}.")
        by_row = "instances" in request
        given = _transposed(request["instances"]) if by_row else request["inputs"]

        # Input named `morphemes` comes split, as TensorFlow Serving needs it. Other text is raw.
        types, raw = self._types[signature], None
        if "morphemes" in types and not (_is_named(given) and "morphemes" in given):
            raw = "prompt" if signature == "generate" else "text"
            types = {raw if name == "morphemes" else name: kind for name, kind in types.items()}
        columns = _checked(given, types)
        self.model.require_short(max(texts_in(columns), key=len))
        return Call(signature, columns, by_row, raw)

    def predict(self, call: Call) -> bytes:
        outputs = self._call(call.signature, dict(call.columns), call.raw)
        if len(outputs) == 1:
            return encode({"predictions" if call.by_row else "outputs": outputs.popitem()[1]})
        if not call.by_row:
            return encode({"outputs": outputs})
        rows = zip(*outputs.values(), strict=True)
        return encode({"predictions": [dict(zip(outputs, row, strict=True)) for row in rows]})

    def _call(self, signature: str, columns: Columns, raw: str | None) -> Columns:
        if signature == "complete":
            return self._complete(columns["text"], columns["after"])
        if raw == "prompt":
            return {"text": self.model.continue_prompts(columns.pop(raw), **columns)}
        if raw:
            columns = {"morphemes": [self.model.prepare(text) for text in columns[raw]]}
        outputs = self.model.call(signature, **columns)
        return {name: _plain(tensor) for name, tensor in sorted(outputs.items())}

    def _complete(self, texts: list[str], afters: list[str]) -> Columns:
        """The signature's answer, by the loaded model's quicker way."""
        rows = []
        for text, after in zip(texts, afters, strict=True):
            found = self.model.complete(text, after, limits.SUGGESTIONS)
            found += [Completion("", len(text), len(text), 0.0)] * (limits.SUGGESTIONS - len(found))
            rows.append(zip(*found, strict=True))
        texts, starts, ends, probabilities = map(list, zip(*rows, strict=True))
        probabilities = _plain(np.array(probabilities, np.float32))
        return {"ends": ends, "probabilities": probabilities, "starts": starts, "texts": texts}


def encode(content: dict[str, Any]) -> bytes:
    """Not as JSONResponse does, which refuses the NaN that the protocol allows."""
    return json.dumps(content, ensure_ascii=False).encode()


def texts_in(columns: Columns) -> list[str]:
    """As much of each row's text as is read."""
    if "after" in columns:
        return [text[-COMPLETION_CHARACTERS:] for text in columns["text"]]
    [texts] = (cells for cells in columns.values() if isinstance(cells[0], str))
    return texts


def words_to_generate(columns: Columns) -> int:
    """Every row is computed until the longest ends."""
    words = columns.get("max_words", [0])
    return len(words) * max(words)


def _parse(body: bytes) -> dict[str, Any]:
    try:
        request = from_json(body)
    except ValueError as error:
        raise InputError(f"The body is not JSON in UTF-8: {error}.") from None
    if not isinstance(request, dict) or ("instances" in request) == ("inputs" in request):
        raise InputError("The body must be an object with either `instances` or `inputs`.")
    return request


def _transposed(instances: Any) -> list | Columns:
    """Row format as column format."""
    if not isinstance(instances, list) or not instances:
        raise InputError("`instances` must be a list of one or more rows.")
    if not any(map(_is_named, instances)):
        return instances
    if not all(_is_named(row) and row.keys() == instances[0].keys() for row in instances):
        raise InputError("Every row of `instances` must name the same inputs.")
    return {name: [row[name] for row in instances] for name in instances[0]}


def _checked(given: Any, types: dict[str, str]) -> Columns:
    if not _is_named(given):
        given = dict.fromkeys(types, given) if len(types) == 1 else {}
    if given.keys() != types.keys():
        faults = {"Missing": types.keys() - given, "Unknown": given.keys() - types}
        listed = (
            f"{how}: {', '.join(sorted(names)):.200}." for how, names in faults.items() if names
        )
        raise InputError(f"The signature's inputs are {', '.join(types)}. {' '.join(listed)}")
    if not all(isinstance(values, list) and values for values in given.values()):
        raise InputError("Each input must be a list of one or more values, one for each row.")
    rows, *others = {len(values) for values in given.values()}
    if others:
        raise InputError("Every input must have the same number of rows.")
    if rows > limits.REQUEST_ROWS:
        raise TooLargeError(
            f"A request may have {limits.REQUEST_ROWS:,} rows, and this has {rows:,}."
        )
    columns = {name: _typed(name, given[name], kind) for name, kind in types.items()}
    if words_to_generate(columns) > limits.GENERATED_WORDS:
        raise TooLargeError(
            f"The rows times the largest max_words may be {limits.GENERATED_WORDS:,} at most."
        )
    return columns


def _typed(name: str, values: list, kind: str) -> list:
    try:
        return _COLUMN_TYPES[kind].validate_python(values, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{name}[{first['loc'][0]}] is no {kind}: {first['msg']}.") from None


_as_text = np.frompyfunc(lambda value: value.decode(errors="replace"), 1, 1)


def _plain(tensor: np.ndarray) -> list:
    if tensor.dtype == object:
        return _as_text(tensor).tolist()
    # By way of its shortest spelling, or 0.1 would be sent as 0.10000000149011612.
    return (tensor.astype(str).astype(float) if tensor.dtype.kind == "f" else tensor).tolist()
