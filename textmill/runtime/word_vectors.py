"""A model's word vectors: their nearest neighbours, and files for the Embedding Projector."""

import difflib
import unicodedata
from pathlib import Path
from typing import NamedTuple

import numpy as np

from textmill.runtime.model import Model
from textmill.schemas.errors import InputError
from textmill.text.marks import RESERVED, UNKNOWN


class Neighbour(NamedTuple):
    word: str
    similarity: float


class WordVectors:
    """The unknown word, then the vocabulary, commonest first."""

    def __init__(self, model: Model) -> None:
        if "embedding" not in model.saved_model.tables:
            networks = model.card.task_spec.networks.items()
            others = [name for name, spec in networks if spec.reads == "tokens"]
            raise InputError(
                f"Version {model.card.version} is an n-gram classifier, which has no word vectors."
                + (f" Train with --set model.network={others[0]} to get them." if others else "")
            )
        table = model.saved_model.tables["embedding"].numpy()
        spellings = [word.decode() for word in model.saved_model.spellings.numpy()[RESERVED:]]
        # The Projector drops blank lines and splits on tabs, which would shift every later row.
        self.words = ["<unknown>", *(word if word.strip() else ascii(word) for word in spellings)]
        self.vectors = table[[UNKNOWN, *range(RESERVED, len(table))]]
        self._lowercase = model.card.cleaning.lowercase

    def neighbours(self, word: str, top: int = 10) -> list[Neighbour]:
        """By cosine similarity."""
        word = unicodedata.normalize("NFC", word.lower() if self._lowercase else word).strip()
        if word not in self.words:
            close = difflib.get_close_matches(word, self.words, n=3)
            hint = f" The closest spellings are {', '.join(close)}." if close else ""
            raise InputError(f"The model does not know the word {word!r}.{hint}")
        directions = self.vectors / np.linalg.norm(self.vectors, axis=1, keepdims=True)
        similarities = directions @ directions[self.words.index(word)]
        order = [row for row in np.argsort(-similarities) if row and self.words[row] != word]
        return [Neighbour(self.words[row], float(similarities[row])) for row in order[:top]]

    def write(self, folder: Path) -> tuple[Path, Path]:
        vectors, words = folder / "vecs.tsv", folder / "meta.tsv"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            np.savetxt(vectors, self.vectors, fmt="%.7g", delimiter="\t")
            words.write_text("".join(f"{word}\n" for word in self.words), encoding="utf-8")
        except OSError as error:
            raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
        return vectors, words
