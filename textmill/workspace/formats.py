"""Reads what any release stored. Each format has one migration to the next, applied on reading."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from textmill.schemas.card import CARD_PATH, FORMAT_VERSION, ModelCard
from textmill.schemas.errors import DamagedError, InputError


def read_card(version: Path) -> ModelCard:
    if not (version / CARD_PATH).is_file():
        raise InputError(
            f"{version} is not a textmill model: it has no {CARD_PATH}. "
            "Move it out of the serving directory."
        )
    card = read_versioned(version / CARD_PATH)
    try:
        for number in range(card["format_version"], FORMAT_VERSION):
            card = _MIGRATIONS[number](card) | {"format_version": number + 1}
        return ModelCard.model_validate(card)
    except (ValueError, KeyError):
        raise _damaged(version / CARD_PATH) from None


def readable_cards(versions: Mapping[int, Path]) -> dict[int, ModelCard]:
    """Those of versions with no card, or a damaged one, are left out."""
    cards = {}
    for number, path in versions.items():
        if (path / CARD_PATH).is_file():
            with suppress(DamagedError):
                cards[number] = read_card(path)
    return cards


def _damaged(path: Path) -> DamagedError:
    return DamagedError(f"{path} is damaged. Restore it from a backup.")


def read_versioned(path: Path) -> dict:
    """Read a JSON file that carries a format version, and refuse one from a later textmill."""
    try:
        content = json.loads(path.read_bytes())
        found = int(content["format_version"])
    except (ValueError, KeyError, TypeError):
        raise _damaged(path) from None
    if found > FORMAT_VERSION:
        raise InputError(
            f"{path} has format {found}, from a newer textmill. This one reads formats up to "
            f"{FORMAT_VERSION}. Upgrade textmill."
        )
    return content


def _from_format_1(card: dict) -> dict:
    """Its card held only the settings, and its weights were known by position."""
    settings = card["settings"]
    text, labelled = settings["text"], bool(card["training"]["classes"])
    lossy = text["tokenizer"] == "keras"
    lowercase = labelled or lossy if text["lowercase"] is None else text["lowercase"]
    weights = format_1_weights(settings["model"], card["training"]["architecture"], labelled)
    records = [card["corpus"]["labels"]["train"][label] for label in card["training"]["classes"]]
    return card | {
        "task": settings["task"],
        "unit": settings["data"]["unit"],
        "columns": {
            role: [name]
            for role in ("text", "label")
            if (name := settings["data"][f"{role}_column"])
        },
        "cleaning": text | {"lowercase": lowercase, "lossy": lossy},
        "masking_version": 1,
        "export_obstacle": "an earlier textmill",
        "bidirectional": settings["model"]["bidirectional"],
        "training": card["training"] | {"weights": weights, "class_records": records},
    }


def format_1_weights(model: dict, architecture: dict, labelled: bool) -> list[str]:
    network = model["network"] or ("ngrams" if labelled else "lstm")
    if network == "ngrams":
        return ["network/adjustments", "network/bias"]
    directions = ("forward_", "backward_") if model["bidirectional"] else ("",)
    layers = architecture["layers"] if network in ("lstm", "gru") else []
    recurrent = [
        f"{direction}layer_{depth}/{network}_cell/{name}"
        for depth in range(len(layers))
        for direction in directions
        for name in ("kernel", "recurrent_kernel", "bias")
    ]
    if labelled:
        dense = [*(f"dense_{depth}" for depth in range(len(model["dense"]))), "head"]
        names = [f"{layer}/{name}" for layer in dense for name in ("kernel", "bias")]
        return ["network/embedding", *recurrent, *names]
    if not model["tied"]:
        return ["network/embedding", "network/output", "network/bias", *recurrent]
    projected = len(directions) * layers[-1] != architecture["embedding"]
    return ["network/embedding", "network/bias", *recurrent, *["projection/kernel"] * projected]


_MIGRATIONS = {1: _from_format_1}
