"""TensorFlow Serving's REST messages: predict in row and column format, status and metadata."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from google.protobuf.json_format import MessageToDict
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from textmill.corpus.cleaning import clean
from textmill.runtime.completion import Completion
from textmill.runtime.model import Model
from textmill.schemas import limits
from textmill.schemas.card import GRAPH_PATH
from textmill.schemas.errors import InputError
from textmill.schemas.signatures import COMPLETION_CHARACTERS, GENERATE_DEFAULTS, MODEL_NAME
from textmill.serving.parsing import Columns, checked, is_named, parse, transposed

_EDIT = ("ends", "probabilities", "starts", "texts")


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

    def metadata(self) -> dict[str, Any]:
        return {
            "model_spec": {"name": MODEL_NAME, "signature_name": "", "version": str(self.version)},
            "metadata": {"signature_def": {"signature_def": self._signature_defs}},
        }

    def check(self, body: bytes) -> Call:
        request = parse(body)
        signature = request.get("signature_name", "")
        signature = "serving_default" if signature == "" else signature
        if not isinstance(signature, str) or signature not in self._types:
            raise InputError(f"signature_name must be one of {', '.join(sorted(self._types))}.")
        by_row = "instances" in request
        given = transposed(request["instances"]) if by_row else request["inputs"]

        # Input named `morphemes` comes split, as TensorFlow Serving needs it. Other text is raw.
        types, raw = self._types[signature], None
        if "morphemes" in types and not (is_named(given) and "morphemes" in given):
            raw = "prompt" if signature == "generate" else "text"
            types = {raw if name == "morphemes" else name: kind for name, kind in types.items()}
        columns = checked(given, types, by_row)
        self.model.require_short(max(texts_in(columns), key=len, default=""))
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
        if not any(columns.values()):  # only the column format may have no rows
            declared = self.model.saved_model.signatures.get(signature)
            return {name: [] for name in sorted(declared.structured_outputs if declared else _EDIT)}
        if signature == "complete":
            return self._complete(columns["text"], columns["after"])
        if raw == "prompt":
            return {"text": self.model.continue_prompts(columns.pop(raw), **columns)}
        if self.model.card.task_spec.labelled:  # a ticket often comes as HTML
            columns = {name: [*map(clean, texts)] for name, texts in columns.items()}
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
        return dict(zip(_EDIT, (ends, probabilities, starts, texts), strict=True))


def status(versions: Iterable[int], served: int) -> dict[str, Any]:
    """The highest first, so that after a rollback the first is not the one being served."""
    fine = {"error_code": "OK", "error_message": ""}
    entries = [
        {"version": str(one), "state": "AVAILABLE" if one == served else "END", "status": fine}
        for one in sorted(versions, reverse=True)
    ]
    return {"model_version_status": entries}


def encode(content: dict[str, Any]) -> bytes:
    """Not as JSONResponse does, which refuses the NaN that the protocol allows."""
    return json.dumps(content, ensure_ascii=False).encode()


def texts_in(columns: Columns) -> list[str]:
    """As much of each row's text as is read."""
    if "after" in columns:
        return [text[-COMPLETION_CHARACTERS:] for text in columns["text"]]
    return [cell for cells in columns.values() for cell in cells if isinstance(cell, str)]


_as_text = np.frompyfunc(lambda value: value.decode(errors="replace"), 1, 1)


def _plain(tensor: np.ndarray) -> list:
    if tensor.dtype == object:
        return _as_text(tensor).tolist()
    # By way of its shortest spelling, or 0.1 would be sent as 0.10000000149011612.
    return (tensor.astype(str).astype(float) if tensor.dtype.kind == "f" else tensor).tolist()
