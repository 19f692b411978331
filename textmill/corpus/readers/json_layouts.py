"""Where the records are in a JSON file, and where the text is in a record."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from textmill.corpus.readers.columns import fold, is_column_name
from textmill.schemas.settings import DataSettings

MISSING: Any = object()
_DEEPEST = 8

Values = Iterator[tuple[int, Any]]
"""Each with the line on which it starts."""


def unwrapped(values: Values, data: DataSettings) -> Values:
    """The records of a file that is one object, such as {"data": [...]}."""
    head = list(islice(values, 2))
    if len(head) == 1 and isinstance(head[0][1], dict):
        line, whole = head[0]
        if not any(_leads_into(whole, path) for path in data.text_columns):
            head = [(line, record) for record in _records_in(whole, data)]
    return chain(head, values)


def _leads_into(whole: dict[str, Any], path: str) -> bool:
    return "." in path and path not in whole and _get(whole, path.partition(".")[0]) is not MISSING


def _records_in(whole: dict[str, Any], data: DataSettings) -> Iterable[Any]:
    named = [key for key in whole if fold(key) != "id" and is_column_name(key, data)]
    if any(isinstance(whole[key], str) for key in named):
        return [whole]
    # pandas's layouts: "split", "columns", which is its default, and "index".
    if all(isinstance(whole.get(key), list) for key in ("columns", "data")):
        names = [str(name) for name in whole["columns"]]
        rows = whole["data"]
        return [dict(zip(names, r, strict=False)) if isinstance(r, list) else r for r in rows]
    inner = list(whole.values())
    by_row = all(key.isdecimal() for key in whole)
    if inner and all(isinstance(one, dict) and one.keys() == inner[0].keys() for one in inner):
        if all(key.isdecimal() for key in inner[0]) or (named and not by_row):
            return [{name: column[row] for name, column in whole.items()} for row in inner[0]]
        return inner
    if inner and by_row:
        return inner
    lists = [value for value in inner if isinstance(value, list) and value]
    if len(lists) == 1 and (isinstance(lists[0][0], dict) or len(whole) == 1):
        return lists[0]
    if named and len(lists) == len(inner) > 1 and len(set(map(len, lists))) == 1:
        return [dict(zip(whole, row, strict=True)) for row in zip(*lists, strict=True)]
    return [whole]


def paths_in(records: Iterable[Any], data: DataSettings) -> list[str]:
    """The keys, dotted where they are nested. A path with an index is listed if it was given."""
    paths: dict[str, None] = {}
    folded: set[str] = set()
    given = [path for path in (*data.text_columns, *data.label_columns) if "." in path]
    for record in records:
        if isinstance(record, dict):
            found = [*_paths(record), *(p for p in given if look_up(record, p) is not MISSING)]
            new = [path for path in found if path not in paths and fold(path) not in folded]
            paths |= dict.fromkeys(new)
            folded.update(map(fold, new))
    return list(paths)


def _paths(record: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in record.items():
        items = value[:3] if isinstance(value, list) else [value]
        inner = [item for item in items if isinstance(item, dict) and item]
        if not inner or prefix.count(".") >= _DEEPEST:
            yield prefix + key
            continue
        for item in inner:
            yield from _paths(item, f"{prefix}{key}.")


def look_up(value: Any, path: str) -> Any:
    if (found := _get(value, path)) is not MISSING or "." not in path:
        return found
    step, _, rest = path.partition(".")
    return look_up(_get(value, step), rest)


def one_for_each_item(value: Any, path: str) -> Iterator[Any]:
    """Where the path goes through a list, a copy of the record for each of the list's items."""
    step, _, rest = path.partition(".")
    if isinstance(value, list) and value and not step.isdecimal():
        for item in value:
            yield from one_for_each_item(item, path) if isinstance(item, dict) else [item]
    elif rest and isinstance(value, dict) and (inner := _get(value, step)) is not MISSING:
        for item in one_for_each_item(inner, rest):
            yield value | {step: item}
    else:
        yield value


def _get(value: Any, key: str) -> Any:
    """By key in any letter case, or by index from 0."""
    if isinstance(value, dict):
        if key in value:
            return value[key]
        return next((value[other] for other in value if fold(other) == fold(key)), MISSING)
    is_index = isinstance(value, list) and key.isdecimal() and int(key) < len(value)
    return value[int(key)] if is_index else MISSING
