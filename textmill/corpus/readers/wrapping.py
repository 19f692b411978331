"""Tells prose that was wrapped at a fixed column from verse and lists, and joins its lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

NARROWEST, WIDEST = 55, 125
_FEWEST_BREAKS = 3
_FULL, _SLACK = 0.95, 0.85  # of the width, as typists and `fmt` break a little early
_SENTENCE_END = re.compile(r"[.!?…:。！？؟।][\"'”’»)\]_*]*$")
_SENTENCE_BORDER = re.compile(r"[^\W\d][.!?؟।][\"'”’»]? +[^\sa-z]")
_LIST_ITEM = re.compile(r"([-*•]|\d{1,3}[.)]) ")
_BROKEN_AT_A_HYPHEN = re.compile(r"\w(-|--|—)$")


def ends_a_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line[-8:]))


def is_list_item(line: str) -> bool:
    return bool(_LIST_ITEM.match(line))


def wrap_width(lines: list[str], fewest_breaks: int = _FEWEST_BREAKS) -> int | None:
    """The column at which these lines were wrapped, if they were."""
    lines = list(map(str.rstrip, lines))
    lengths = sorted(filter(None, map(len, lines)))
    width = lengths[len(lengths) * 95 // 100] if lengths else 0
    if not NARROWEST <= width <= WIDEST:
        return None
    breaks = [(line, after) for line, after in pairwise(lines) if line and after]
    # The next word would not have fitted, and the sentence goes on.
    open_ended = [(line, after) for line, after in breaks if not ends_a_sentence(line)]
    forced = [after for line, after in open_ended if reach(line, after) > _FULL * width]
    if len(forced) < fewest_breaks or len(forced) < 0.3 * len(breaks):
        return None
    long = sum(len(line) > 0.6 * width for line, _ in open_ended)
    capitals = sum(after.lstrip()[:1].isupper() for after in forced)
    if len(forced) < 0.7 * long or capitals > 0.6 * len(forced):
        return None
    # Records of one length, such as logs, neither end sentences nor hold any.
    ends = sum(ends_a_sentence(line) and len(line) < width for line in lines)
    inner = sum(bool(_SENTENCE_BORDER.search(line)) for line in lines)
    return width if 20 * ends >= len(forced) or 8 * inner >= len(forced) else None


def unwrap(lines: Iterable[str], width: int) -> Iterator[str]:
    """Wrapped lines as one, and every other line as it is."""
    held: list[str] = []
    for line in map(str.rstrip, lines):
        if held and not _goes_on(held[-1], line, width):
            yield join_lines(held)
            held = []
        held.append(line)
    if held:
        yield join_lines(held)


def join_lines(lines: list[str]) -> str:
    pieces = [lines[0]]
    for line, after in pairwise(lines):
        is_tight = _BROKEN_AT_A_HYPHEN.search(line[-3:]) or _is_unspaced(line[-1])
        pieces += ["" if is_tight else " ", after.lstrip()]
    return "".join(pieces)


def _is_unspaced(character: str) -> bool:
    """Chinese and Japanese."""
    return "\u3000" <= character <= "\u9fff" or "\uff00" <= character <= "\uffef"


def reach(line: str, after: str) -> int:
    """How long the line would be with the next one's first word."""
    return len(line) + 1 + len(after.split(maxsplit=1)[0])


def _goes_on(line: str, after: str, width: int) -> bool:
    start = after.lstrip()
    if not line or not after or len(line) > width / _SLACK or is_list_item(start):
        return False
    if ends_a_sentence(line):
        is_indented = len(after) - len(start) > len(line) - len(line.lstrip())
        return reach(line, after) > width and not is_indented
    is_mid_sentence = start[0].islower() or line[-1].isalpha()
    return reach(line, after) > width * (_SLACK if is_mid_sentence else _FULL)
