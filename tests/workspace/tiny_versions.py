"""Versions of three small files, for tests that move them about and never load one."""

import tempfile
from pathlib import Path

from textmill.schemas.card import CARD_PATH, GRAPH_PATH, ModelCard

FILES = {GRAPH_PATH, CARD_PATH, "variables/variables.index"}


def push(versions, card=None):
    """In the Pusher's order."""
    with tempfile.TemporaryDirectory() as model, versions.exclusively():
        for name in FILES:
            Path(model, name).parent.mkdir(exist_ok=True)
            Path(model, name).write_text(name)
        number = versions.claim_number()
        ledger = versions.workspace.ledger(number)
        ledger.mkdir(exist_ok=True)
        (ledger / "hashes").write_bytes(b"hashes")
        card = (card or ModelCard.model_construct()).model_copy(update={"version": number})
        versions.push(Path(model), card, lambda path: None)
    return number


def contents(names, folder):
    """The files in each subfolder of `folder`, given the names of all files."""
    found = {}
    for name in names:
        if name.startswith(f"{folder}/"):
            subfolder, _, file = name.removeprefix(f"{folder}/").partition("/")
            found.setdefault(subfolder, set()).add(file)
    return found
