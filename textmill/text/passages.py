"""Cuts a long record into passages, so that one book can be split, shuffled and scored."""

from collections.abc import Iterator

PASSAGE_CHARACTERS = 6_000


def passages(text: str) -> Iterator[str]:
    """Cut at a line end where there is one, else at a space. The cut takes that character."""
    start = 0
    while len(text) - start > PASSAGE_CHARACTERS:
        limit = start + PASSAGE_CHARACTERS
        cut = text.rfind("\n", start + 1, limit)
        if cut < 0:
            cut = text.rfind(" ", start + 1, limit)
        yield text[start : limit if cut < 0 else cut]
        start = limit if cut < 0 else cut + 1
    yield text[start:]
