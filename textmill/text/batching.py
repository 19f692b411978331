"""Groups texts into batches of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from textmill.schemas import limits

# With the row that fills it, a batch is within what a signature takes.
_BATCH_CHARACTERS = limits.REQUEST_CHARACTERS - limits.CONTEXT_CHARACTERS
_Item = TypeVar("_Item")


def batches(items: Iterable[_Item], text_of: Callable[[_Item], str] = str) -> Iterator[list[_Item]]:
    batch: list[_Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len(text_of(item)) + 100
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
