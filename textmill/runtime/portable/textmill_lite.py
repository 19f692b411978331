"""A textmill model without TensorFlow. It needs only what requirements.txt lists.

model = textmill_lite.load("export/")
model.complete("Thanks for yo")
"""

import json
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import re2
from ai_edge_litert.interpreter import Interpreter

FORMAT = 1

_UNKNOWN, _BOUNDARY, _RESERVED = 1, 2, 3
_compile = cache(lambda pattern: re2.compile(pattern.encode()))


class ExportError(ValueError):
    """The export is damaged or too new, or cannot answer what was asked."""


class Completion(NamedTuple):
    """Replace the characters from `start` up to `end` of `text + after` with `text`."""

    text: str
    start: int
    end: int
    probability: float


class Suggestion(NamedTuple):
    word: str
    probability: float


class Ranked(NamedTuple):
    label: str | None
    probability: float | None


class Prediction(Ranked):
    labels: list[Ranked]
    """Those given or, with `top`, the likeliest."""


def load(folder: str | Path = Path(__file__).parent) -> "Model":
    folder = Path(folder).expanduser()
    try:
        model, text = (Path(folder, name).read_bytes() for name in ("model.tflite", "text.json"))
        rules = json.loads(text)
        newer, checksum = rules["format"] > FORMAT, rules.get("checksum")
    except OSError as error:
        raise ExportError(f"{error.filename} cannot be read: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError):
        newer, checksum = False, None
    if newer:
        raise ExportError(f"{folder} has a newer format. Use the loader that came with it.")
    if checksum != zlib.adler32(model + text.partition(b"\n")[2]):
        raise ExportError(f"{folder} is damaged: its files are not as written. Export it again.")
    return Model(model, rules)


def _replace(pattern: str, template: str, text: bytes) -> bytes:
    """As RE2's GlobalReplace, which skips an empty match where the last one ended."""
    pieces, end = list[bytes](), 0
    for match in _compile(pattern).finditer(text):
        in_a_character = b"\x80" <= text[match.start() : match.start() + 1] < b"\xc0"
        if not in_a_character and (not pieces or match.end() > end):
            pieces += [text[end : match.start()], _expand(template, match)]
            end = match.end()
    return b"".join([*pieces, text[end:]])


def _expand(template: str, match: Any) -> bytes:
    def group(escape: re.Match[bytes]) -> bytes:
        return (match[int(escape[1])] or b"") if escape[1].isdigit() else escape[1]

    return re.sub(rb"\\(.)", group, template.encode())


def _apply(rules: Iterable[Sequence[str]], text: str) -> str:
    encoded = text.encode()
    for pattern, template in rules:
        encoded = _replace(pattern, template, encoded)
    return encoded.decode()


def _well_formed(text: str) -> str:
    return text.encode(errors="replace").decode()


def _code_points(texts: Sequence[str], width: int) -> np.ndarray:
    return np.array(texts, f"U{width}").view(np.int32)


class Model:
    def __init__(self, model: bytes, rules: dict[str, Any]) -> None:
        self._rules, self._lock = rules, Lock()
        self._interpreter = Interpreter(model_content=model, num_threads=1)
        self._interpreter.allocate_tensors()
        signature = self._interpreter.get_signature_runner()
        inputs, outputs = signature.get_input_details(), signature.get_output_details()
        self._inputs, self._outputs = (
            {name: one["index"] for name, one in some.items()} for some in (inputs, outputs)
        )
        self._shapes = {name: one["shape"].tolist() for name, one in inputs.items()}
        self._memory = np.zeros(self._shapes.get("memory", 0), np.float32)
        self._ids = {token: n for n, token in enumerate(rules.get("tokens", []), _RESERVED)}
        self._first_own = _RESERVED + len(self._ids)
        self._ids.setdefault("\n", _BOUNDARY)
        self._fold = str.maketrans(rules.get("never", {}).get("fold", {}))
        # Most keys change only the last word.
        self._history = lru_cache(64)(self._read_history)
        self._cut = lru_cache(20_000)(lambda chunk: _apply(rules["chunk_rules"], chunk).split(" "))

    def tokenize(self, text: str) -> list[str]:
        return self._split(self._clean(text))

    def complete(self, text: str, after: str = "", top: int = 3) -> list[Completion]:
        """Edits for a cursor that stands between `text` and `after`, the best first."""
        self._require("tokens", "A classifier completes no text.", top)
        return list(islice(self._completions(text, after), top))

    def suggest(self, text: str, top: int = 5) -> list[Suggestion]:
        """The next word after a space, or else the completions of the last word."""
        self._require("tokens", "A classifier completes no text.", top)
        words = islice(self._completions(text, "", only_words=True), top)
        return [Suggestion(word.text, word.probability) for word in words]

    def classify(self, texts: str | Iterable[str], *, top: int | None = None) -> list[Prediction]:
        """Each text's label, in order."""
        self._require("labels", "A next-word model gives no labels.", top)
        return [
            self._classify(text, top) for text in ([texts] if isinstance(texts, str) else texts)
        ]

    def _require(self, key: str, message: str, top: int | None) -> None:
        if top is not None and top < 1:
            raise ExportError("top must be 1 or more.")
        if key not in self._rules:
            raise ExportError(message)

    def _run(self, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        with self._lock:
            for name, value in inputs.items():
                self._interpreter.set_tensor(self._inputs[name], value)
            self._interpreter.invoke()
            return {name: self._interpreter.get_tensor(n) for name, n in self._outputs.items()}

    def _clean(self, text: str) -> str:
        text = _apply(self._rules["cleaning"], text)
        return _apply(self._rules["replace"], text.lower() if self._rules["lowercase"] else text)

    def _split(self, cleaned: str) -> list[str]:
        text = _apply(self._rules["rules"], cleaned)
        if self._rules["by_character"]:
            return list(text)
        return [token for chunk in text.split(" ") if chunk for token in self._cut(chunk) if token]

    def _is(self, name: str, text: str) -> bool:
        return bool(_compile(self._rules["patterns"][name]).fullmatch(text.encode()))

    def _find(self, name: str, text: str) -> str:
        match = _compile(self._rules["patterns"][name]).search(text.encode())
        return match[0].decode() if match else ""

    def _completions(self, text: str, after: str, only_words: bool = False) -> Iterator[Completion]:
        most, nearby, at = self._rules["window"], self._rules["nearby"], len(text)
        earlier, space, last = _well_formed(text[-most:]).rpartition(" ")
        window = unicodedata.normalize("NFC", earlier) + space + last
        near, after = window[-nearby:], _well_formed(after[:nearby])
        if self._is("inside_a_character", f"{near}\x01{after}"):
            return
        closed = self._is("closed", near)
        typed = "" if closed else self._find("typed", near)
        rest = self._find("rest", after) if typed else ""
        # With one more letter, a symbol before the cursor is cut as it will be once a word follows.
        context = window.removesuffix(typed) + (" x" if closed else "x")
        history, own = self._history(context, len(window) >= most)
        opens = not typed and self._is("opens", after)
        flags = self._is("spaced", near), closed, opens, self._is("line_end", after)
        found = self._run(
            history=history,
            own=own,
            typed=_code_points([typed], *self._shapes["typed"]),
            flags=np.array(flags, np.int32),
            memory=self._memory,
        )
        self._memory = found["memory"]
        rows = found["letters"], found["replaces"].tolist(), found["probabilities"].tolist()
        if only_words:
            rows = (
                found["words"],
                [True] * len(found["words"]),
                found["word_probabilities"].tolist(),
            )
        for letters, replaces, probability in zip(*rows, strict=True):
            offer = letters.tobytes().decode("utf-32-le").replace("\0", "")
            before = near.removesuffix(typed) if replaces else near
            if offer and probability > 0 and self._allows(before, offer, after[len(rest) :]):
                start, end = (at - len(typed), at + len(rest)) if replaces else (at, at)
                yield Completion(offer, start, end, probability)

    def _read_history(self, context: str, is_cut: bool) -> tuple[np.ndarray, np.ndarray]:
        """The last tokens' ids, and the letters of the text's own words, the latest first."""
        [length], [room, letters] = self._shapes["history"], self._shapes["own"]
        tokens = self.tokenize(context)[is_cut:-1][-length:]
        unknown = dict.fromkeys(token for token in reversed(tokens) if token not in self._ids)
        words = [token for token in unknown if self._is("offerable", token)][:room]
        own = {word: n for n, word in enumerate(words, self._first_own)}
        history = np.zeros(length + 1, np.int32)
        ids = [self._ids.get(token) or own.get(token, _UNKNOWN) for token in tokens]
        history[length - len(ids) :] = [_BOUNDARY, *ids]
        spelled = _code_points(words + [""] * (room - len(words)), letters)
        return history[1:], spelled.reshape(room, letters)

    def _allows(self, before: str, offer: str, after: str) -> bool:
        """Whether it makes no entry of the never-offer list with the texts around it."""
        never = self._rules["never"]

        def count(text: str) -> int:
            folded = text.translate(self._fold)
            both = (f" {_apply(never['apart'], t)} " for t in (folded, folded.replace("-", "")))
            return sum(
                len(_compile(p).findall(t.encode())) for t in both for p in never["patterns"]
            )

        found = count(before + offer + after) if never["patterns"] else 0
        return not found or found <= count(before) + count(after)

    def _classify(self, text: str, top: int | None) -> Prediction:
        rules, (room, width) = self._rules, self._shapes["words"]
        cleaned = self._clean(unicodedata.normalize("NFC", _well_formed(text)))
        tokens = self._split(cleaned)
        if most := rules["max_tokens"]:
            tokens = tokens[:most] if rules["keep"] == "first" else tokens[-most:]
        if len(tokens) > room:
            raise ExportError(f"A text may have {room:,} tokens at most. Give less at once.")
        words = np.zeros(room, f"S{4 * width}")
        words[: len(tokens)] = [token.encode() for token in tokens]
        opening = f" {_apply(rules['opening'], cleaned)} "
        found = self._run(
            words=words.view("<i4").reshape(room, width),
            characters=_code_points([opening], *self._shapes["characters"]),
            lengths=np.array([len(tokens), len(opening)], np.int32),
        )
        shares = found["probabilities"]
        order = np.argsort(-shares, kind="stable")
        given, likeliest = (
            [Ranked(rules["labels"][n], float(shares[n])) for n in some]
            for some in (order[found["chosen"][order] > 0], order[: top or 0])
        )
        prediction = Prediction(*given[0]) if given else Prediction(None, None)
        prediction.labels = likeliest or given
        return prediction
