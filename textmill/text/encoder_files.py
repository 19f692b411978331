"""Finds a sentence encoder's files, in sentence-transformers' layout. It needs no TensorFlow."""

import json
from functools import cache
from hashlib import file_digest
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from textmill.schemas.errors import InputError

WEIGHTS, WORD_PIECES, SENTENCE_PIECES = "model.safetensors", "vocab.txt", "sentencepiece.bpe.model"
_CONFIGS = ("config.json", "tokenizer_config.json", "sentence_bert_config.json")
_POOLING, _MODULES = "1_Pooling/config.json", "modules.json"
_TOKENIZER = "tokenizer.json"
_PUBLISHER = "sentence-transformers"
_KNOWN_MODULES = {"Transformer", "Pooling", "Normalize"}
_ADVICE = "Try all-MiniLM-L6-v2, or paraphrase-multilingual-MiniLM-L12-v2 for other languages."


class EncoderFiles(NamedTuple):
    folder: Path
    model: dict[str, Any]
    lowercase: bool
    most_tokens: int
    takes_the_mean: bool
    """Of the tokens' vectors. If not, it takes the first."""

    def word_pieces(self) -> list[str]:
        """By id, and none for a SentencePiece model. Newer releases save only `tokenizer.json`."""
        if (self.folder / WORD_PIECES).is_file():
            return (self.folder / WORD_PIECES).read_text(encoding="utf-8").split("\n")
        if not (self.folder / _TOKENIZER).is_file():
            return []
        model = json.loads((self.folder / _TOKENIZER).read_bytes())["model"]
        ids = model["vocab"] if model.get("type") == "WordPiece" else {}
        return sorted(ids, key=ids.__getitem__)

    def fingerprint(self) -> str:
        with (self.folder / WEIGHTS).open("rb") as file:
            return file_digest(file, "sha256").hexdigest()


def missing_extra(what: str) -> InputError:
    return InputError(
        f"{what} needs the extra `pretrained`. "
        "In textmill's checkout, run: pip install '.[pretrained]'"
    )


@cache
def find_encoder(name: str) -> EncoderFiles:
    """A folder, or else a model on Hugging Face, which is downloaded once."""
    if not all(map(find_spec, ("huggingface_hub", "safetensors", "tensorflow_text"))):
        raise missing_extra("--encoder")
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _download(name, [*_CONFIGS, _POOLING, _MODULES])
        _describe(folder, name)  # a model that cannot be used is refused before its weights come
        _download(name, [WEIGHTS, WORD_PIECES, SENTENCE_PIECES, _TOKENIZER])
    files = _describe(folder, name)
    _check_weights(files, name)
    return files


def _download(name: str, files: list[str]) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    repository = name if "/" in name else f"{_PUBLISHER}/{name}"
    try:
        with disable_progress_bars():
            return Path(snapshot_download(repository, allow_patterns=files))
    except Exception as error:  # the hub's errors and its HTTP client's share no base class
        raise InputError(
            f"The encoder {name!r} is no folder, and cannot be fetched from Hugging Face "
            f"({type(error).__name__}). Check its name and the network. {_ADVICE}"
        ) from error


def _describe(folder: Path, name: str) -> EncoderFiles:
    def read(file: str) -> Any:
        try:
            return json.loads((folder / file).read_bytes())
        except (OSError, ValueError):
            raise _unusable(name, f"its {file} is missing or damaged") from None

    model, tokenizer, sentences = map(read, _CONFIGS)
    modules = {module["type"].rpartition(".")[2] for module in read(_MODULES)}
    if (model.get("model_type"), model.get("hidden_act")) != ("bert", "gelu"):
        raise _unusable(name, f"it is of the type {model.get('model_type')}, and not BERT")
    pooling = read(_POOLING)
    ways = {
        key.split("_")[2] for key in pooling if key.startswith("pooling_mode_") and pooling[key]
    }
    ways = ways or {str(pooling.get("pooling_mode"))}  # as newer releases save it
    if modules - _KNOWN_MODULES or ways not in ({"mean"}, {"cls"}):
        raise _unusable(name, "its vector is not the mean of its tokens' or the first of them")
    longest = sentences.get("max_seq_length") or tokenizer["model_max_length"]
    most_tokens = min(longest, model["max_position_embeddings"])
    lowercase = tokenizer.get("do_lower_case", True)
    return EncoderFiles(folder, model, lowercase, most_tokens, ways == {"mean"})


def _check_weights(files: EncoderFiles, name: str) -> None:
    from safetensors import SafetensorError, safe_open

    if not ((files.folder / SENTENCE_PIECES).is_file() or files.word_pieces()):
        raise _unusable(name, f"it has neither {WORD_PIECES} nor {SENTENCE_PIECES}")
    try:
        safe_open(files.folder / WEIGHTS, "np")
    except (OSError, SafetensorError):
        raise _unusable(name, f"its {WEIGHTS} is missing or damaged") from None


def _unusable(name: str, why: str) -> InputError:
    return InputError(f"The encoder {name!r} cannot be used: {why}. {_ADVICE}")
