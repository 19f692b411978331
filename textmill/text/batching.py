"""Groups texts into batches of bounded size."""

from collections.abc import Iterable, Iterator

_BATCH_CHARACTERS = 2_000_000


def batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text) + 100
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
