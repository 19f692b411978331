"""Labels that differ only in how they were typed are one class."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from decimal import Decimal
from functools import lru_cache

from textmill.corpus.cleaning import clean
from textmill.schemas.errors import InputError

# 007 and 1.10 stay as they are, since they may be codes and versions.
_NUMBER = re.compile(r"-?(0|[1-9]\d*)\.0+|-?\d(\.\d+)?e[+-]\d\d")
_SEPARATOR = re.compile(r" ?[,;|] ?")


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
    return lambda label: label if label in classes else names.get(label_key(label), label)


def refuse_joined_labels(labels: Iterable[str]) -> None:
    """`billing;refund` is a list if its parts are labels too. `Arts, crafts` is one label."""
    keys = {label_key(label): label for label in sorted(labels)}
    for key, label in keys.items():
        if len(parts := set(_SEPARATOR.split(key))) > 1 and parts <= keys.keys():
            raise InputError(
                f"The label {label!r} is a list of labels, and a classifier takes one for each "
                "record. Keep one, or name another column with --label-column."
            )
