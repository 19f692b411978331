"""The portable export: its files, their pruning to a size, and the gate's check of them."""

import json
import math
import zlib
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

from textmill.corpus.packs import first_records
from textmill.evaluation.predictor import Predictor
from textmill.models.export import as_module
from textmill.models.fitting import Fitted
from textmill.models.lite import convert
from textmill.models.network import TrainingData
from textmill.schemas.card import EXPORT_FILES, EXPORT_STARTERS
from textmill.schemas.errors import InputError
from textmill.schemas.settings import Settings
from textmill.storage.paths import local_copy
from textmill.tasks.task import Task

Files = dict[str, bytes]

_MEGABYTE = 1_000_000
_LEAST_SHARE, _NEAR_ENOUGH, _TRIES = 0.001, 0.97, 6
_CHECKED_CHARACTERS = 200_000
_ALLOWED_LOSS = 0.01  # beyond chance
_ALLOWED_IF_PRUNED = 0.25  # of the SavedModel's score


def model_files(model: bytes, rules: dict[str, Any]) -> Files:
    """The first line of text.json has the format, and a checksum of all the rest."""
    from textmill.runtime.portable.textmill_lite import FORMAT  # which loads LiteRT

    text = json.dumps(rules, ensure_ascii=False, separators=(",", ":"))[1:].encode()
    head = f'{{"format":{FORMAT},"checksum":{zlib.adler32(model + text)},\n'
    return {"model.tflite": model, "text.json": head.encode() + text}


def export_files(task: Task, saved: Any, pruned: bool = False) -> Files:
    lite = task.lite(saved)
    made = model_files(convert(lite), lite.text | {"pruned": pruned})
    made["editor.js"] = (files("textmill.serving") / "playground" / "editor.js").read_bytes()
    sources = files("textmill.runtime.portable")
    return {n: made.get(n) or (sources / n).read_bytes() for n in EXPORT_FILES + EXPORT_STARTERS}


def size_of(export: Files) -> int:
    return sum(map(len, export.values()))


def pruned_files(task: Task, fitted: Fitted, data: TrainingData, share: float) -> Files:
    network, smaller = fitted.network.pruned(data, fitted.training.schedule, share)
    signatures = task.signatures(network, smaller, fitted.held_out)
    return export_files(task, as_module(network, smaller, signatures), pruned=True)


def within(megabytes: float | None, whole: Files, pruned: Callable[[float], Files]) -> Files:
    """The size is nearly linear in the share that is kept, so false position soon finds it."""
    if megabytes is None or size_of(whole) <= (limit := megabytes * _MEGABYTE):
        return whole
    best = pruned(_LEAST_SHARE)
    if size_of(best) > limit:
        raise InputError(
            f"Pruning cannot bring this export under {math.ceil(size_of(best) / 1e4) / 100} MB. "
            "Set a larger export.max_megabytes."
        )
    low, high, high_size = _LEAST_SHARE, 1.0, size_of(whole)
    aim = limit * (1 + _NEAR_ENOUGH) / 2
    for _ in range(_TRIES):
        if size_of(best) >= _NEAR_ENOUGH * limit:
            break
        share = low + (high - low) * (aim - size_of(best)) / (high_size - size_of(best))
        if size_of(tried := pruned(share)) <= limit:
            low, best = share, tried
        else:
            high, high_size = share, size_of(tried)
    return best


def check_export(
    task: Task, folder: Path, candidate: Predictor, examples_uri: str, settings: Settings
) -> tuple[dict[str, Any], str | None]:
    """Its figures beside the SavedModel's, and why they rule out a push."""
    from textmill.runtime.portable import textmill_lite

    with local_copy(folder) as local:
        export, size = textmill_lite.load(local), sum(f.stat().st_size for f in local.iterdir())
        pruned = json.loads((local / "text.json").read_bytes())["pruned"]
    records = first_records(examples_uri, "test", _CHECKED_CHARACTERS)
    metric, own, saved = task.try_export(export, candidate, records, settings)
    loss = saved.minus(own)
    figures = {"bytes": size, "metric": metric, "value": own.value, "saved_model": saved.value}
    allowed = _ALLOWED_IF_PRUNED * saved.value if pruned else _ALLOWED_LOSS
    if loss.value <= allowed + loss.noise():
        return figures, None
    return figures, (
        f"The export has {own.value:.1%} in {metric.replace('_', ' ')}, where the SavedModel has "
        f"{saved.value:.1%}. Set a larger export.max_megabytes, or no export settings."
    )
