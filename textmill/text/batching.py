"""Groups texts into batches of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_BATCH_CHARACTERS = 2_000_000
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
