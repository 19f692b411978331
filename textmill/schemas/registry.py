"""Every task and tokenizer, by the name that settings give it.

An entry is an import path, so that the lower layers can ask for one without depending on it.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pkgutil import resolve_name
from typing import TypeVar

from textmill.schemas.task import TaskSpec
from textmill.schemas.tokenizer import Tokenizer

T = TypeVar("T")


class Registry(Mapping[str, T]):
    def __init__(self, paths: dict[str, str]) -> None:
        self._paths = paths

    def register(self, name: str, path: str) -> None:
        self._paths[name] = path

    def __getitem__(self, name: str) -> T:
        return _load(self._paths[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


_load = cache(resolve_name)

TASKS: Registry[TaskSpec] = Registry(
    {
        "next-word": "textmill.tasks.next_word.spec:NEXT_WORD",
        "classify": "textmill.tasks.classify.spec:CLASSIFY",
        "multilabel": "textmill.tasks.multilabel.spec:MULTILABEL",
    }
)

TOKENIZERS: Registry[Tokenizer] = Registry(
    {
        "word": "textmill.text.tokenizers.word:WORD_TOKENIZER",
        "character": "textmill.text.tokenizers.character:CHARACTER_TOKENIZER",
        "whitespace": "textmill.text.tokenizers.whitespace:WHITESPACE_TOKENIZER",
        "keras": "textmill.text.tokenizers.keras:KERAS_TOKENIZER",
    }
)


def tasks_where(condition: Callable[[TaskSpec], bool]) -> str:
    """Their names, for a message."""
    return " or ".join(name for name, task in TASKS.items() if condition(task))
