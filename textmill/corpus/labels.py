"""Labels that differ only in how they were typed are one class.

A record with any number of labels has them as one string, so that it travels like any other.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from decimal import Decimal
from functools import cache, lru_cache

from textmill.corpus.cleaning import clean
from textmill.schemas.errors import InputError

# 007 and 1.10 stay as they are, since they may be codes and versions.
_NUMBER = re.compile(r"-?(0|[1-9]\d*)\.0+|-?\d(\.\d+)?e[+-]\d\d")
SEPARATOR = re.compile(r" ?[,;|\n] ?")
_SET = "\uffff"  # a noncharacter, before each of a set's labels


def as_set(labels: Iterable[str]) -> str:
    return _SET + _SET.join(sorted(set(labels)))


def is_set(label: str) -> bool:
    return label.startswith(_SET)


def labels_in(label: str) -> list[str]:
    """Those of a set, or the one."""
    return [one for one in label.split(_SET) if one]


def written(label: str) -> str:
    return ", ".join(labels_in(label)) or "no label"


def count_each(counts: Mapping[str, int]) -> Counter[str]:
    """From the records of each label or set, those of each label."""
    each = Counter[str]()
    for label, count in counts.items():
        each.update(dict.fromkeys(labels_in(label), count))
    return each


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """The same for every spelling of a label: `Billing`, `billing.`; `1`, `1.0`."""
    key = " ".join(unicodedata.normalize("NFKC", clean(label)).casefold().split())
    key = key.replace("’", "'").removesuffix(".") or key
    return f"{Decimal(key).normalize():f}" if _NUMBER.fullmatch(key) else key


def class_names(counts: Mapping[str, int]) -> dict[str, str]:
    """The commonest spelling for each key. Of two as common, the shorter and then the earlier."""
    ranked = sorted(counts, key=lambda label: (-counts[label], len(label), label))
    return {label_key(label): label for label in reversed(ranked)}


def merge_spellings(counts: Mapping[str, int]) -> Counter[str]:
    names, merged = class_names(counts), Counter[str]()
    for label, count in counts.items():
        merged[names[label_key(label)]] += count
    return merged


def spelled_as(classes: Collection[str]) -> Callable[[str], str]:
    """From a label to its class's own spelling, which another day's input may not share."""
    names = {label_key(name): name for name in classes}

    @cache
    def respelled(label: str) -> str:
        if is_set(label):
            return as_set(map(respelled, labels_in(label)))
        return label if label in classes else names.get(label_key(label), label)

    return respelled


def refuse_joined_labels(labels: Iterable[str]) -> None:
    """`billing;refund` is a list if its parts are labels too. `Arts, crafts` is one label."""
    keys = {label_key(label): label for label in sorted(labels)}
    for key, label in keys.items():
        if len(parts := set(SEPARATOR.split(key))) > 1 and parts <= keys.keys():
            raise InputError(
                f"The label {label!r} is a list of labels, and a classifier takes one for each "
                "record. Use --task multilabel, or name another column with --label-column."
            )
