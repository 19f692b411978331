"""Cuts a long record into passages, so that one book can be split, shuffled and scored."""

import re
from collections.abc import Iterator

from textmill.text.secrets import SECRET, compile_large

PASSAGE_CHARACTERS = 6_000
_LONGEST_SECRET = 2_000
_SECRET = compile_large(SECRET)
_TO_THE_LAST_SENTENCE = re.compile(r".*(?:[.!?…؟।][\"'”’»]?(?= [^a-z])|[。！？])")


def passages(text: str) -> Iterator[str]:
    """Cut at a line end, else after a sentence, else at a space. The cut takes that character."""
    start = 0
    while len(text) - start > PASSAGE_CHARACTERS:
        cut = text.rfind("\n", start + 1, start + PASSAGE_CHARACTERS)
        if cut < 0:
            cut = _cut_inside_a_line(text, start)
        yield text[start:cut]
        start = cut + text.startswith(("\n", " "), cut)
    if start < len(text) or not text:
        yield text[start:]


def sentences(line: str) -> Iterator[str]:
    import sentencex

    # English rules know the other scripts' full stops, though not their abbreviations.
    for passage in passages(line):
        yield from sentencex.segment("en", passage)


def _cut_inside_a_line(text: str, start: int) -> int:
    limit = start + PASSAGE_CHARACTERS
    if sentence := _TO_THE_LAST_SENTENCE.match(text, start + PASSAGE_CHARACTERS // 2, limit):
        cut = sentence.end()
    else:
        space = text.rfind(" ", start + 1, limit)
        cut = limit if space < 0 else space
    # The two halves of a secret would not be masked.
    nearby = max(start, cut - _LONGEST_SECRET)
    for secret in _SECRET.finditer(text[nearby : cut + _LONGEST_SECRET]):
        if start < nearby + secret.start() < cut < nearby + secret.end():
            return nearby + secret.start()
    return cut
