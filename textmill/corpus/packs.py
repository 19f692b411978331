"""Records as tf.Examples, and back. `schemas.features` says why they travel in packs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import tensorflow as tf

from textmill.corpus.splitting import Entry
from textmill.schemas import features
from textmill.schemas.records import Split
from textmill.schemas.settings import Settings
from textmill.text.morphemes import split_morphemes
from textmill.text.words import bare_words

_PACK_CHARACTERS = 64_000
# Characters whose words StatisticsGen ranks. Its time grows with each distinct word.
_SAMPLED_OF_A_RECORD, _SAMPLED_OF_A_PACK, _SAMPLED_OF_A_BUCKET = 500, 6_000, 60_000
_DIGIT = re.compile(r"\d")  # a number says nothing of the language, and may be part of a secret


class Pack(NamedTuple):
    keys: list[int]
    texts: list[str]
    labels: list[str]
    sources: list[str]  # blank in the training split

    def take(self, rows: Iterable[int]) -> "Pack":
        chosen = list(rows)
        return Pack._make([column[row] for row in chosen] for column in self)

    @classmethod
    def joined(cls, packs: Sequence["Pack"]) -> "Pack":
        return cls._make([v for pack in packs for v in pack[n]] for n in range(len(cls._fields)))


def to_examples(entries: Sequence[Entry], settings: Settings, split: Split) -> Iterator[bytes]:
    """`entries` are one bucket's."""
    packs = 1 + sum(len(entry.text) for entry in entries) // _PACK_CHARACTERS
    sampled = max(_SAMPLED_OF_A_RECORD, min(_SAMPLED_OF_A_PACK, _SAMPLED_OF_A_BUCKET // packs))
    start, size = 0, 0
    for stop, entry in enumerate(entries, start=1):
        size += len(entry.text)
        if size >= _PACK_CHARACTERS or stop == len(entries):
            yield _example(entries[start:stop], settings, split, sampled)
            start, size = stop, 0


def _example(pack: Sequence[Entry], settings: Settings, split: Split, sampled: int) -> bytes:
    texts = [entry.text for entry in pack]
    strings: dict[str, Iterable[str]] = {
        features.TEXT: map(split_morphemes, texts) if settings.text.morphemes else texts,
        features.LABEL: (entry.label for entry in pack),
        features.LENGTH: (features.length_band(len(text)) for text in texts),
    }
    if split == "train":
        sample = " ".join(text[:_SAMPLED_OF_A_RECORD] for text in dict.fromkeys(texts))
        words = map(bytes.decode, *bare_words([sample[:sampled]]))
        strings[features.WORDS] = [word for word in words if not _DIGIT.search(word)] or [""]
    if split != "train":
        strings[features.SOURCE] = (entry.source for entry in pack)
    example = tf.train.Example()
    feature = example.features.feature
    for name, values in strings.items():
        feature[name].bytes_list.value.extend([value.encode(errors="replace") for value in values])
    feature[features.KEY].int64_list.value.extend([entry.key for entry in pack])
    feature[features.RECORD].int64_list.value.extend([e.cut_from or e.key for e in pack])
    feature[features.CHARACTERS].int64_list.value.extend([len(text) for text in texts])
    return example.SerializeToString()


def read_packs(examples_uri: str, split: Split) -> Iterator[Pack]:
    files = sorted(tf.io.gfile.glob(f"{examples_uri}/Split-{split}/*"))
    for example in tf.data.TFRecordDataset(files).as_numpy_iterator():
        feature = tf.train.Example.FromString(example).features.feature
        texts, labels, sources = (
            [value.decode() for value in feature[name].bytes_list.value]
            for name in (features.TEXT, features.LABEL, features.SOURCE)
        )
        keys = list(feature[features.KEY].int64_list.value)
        yield Pack(keys, texts, labels, sources or [""] * len(keys))


def first_records(examples_uri: str, split: Split, characters: int) -> Pack:
    """Records lie in the order of their hashes, so these are a random sample."""
    packs: list[Pack] = []
    for pack in read_packs(examples_uri, split):
        for row, text in enumerate(pack.texts):
            if (characters := characters - len(text)) <= 0:
                return Pack.joined([*packs, pack.take(range(row + 1))])
        packs.append(pack)
    return Pack.joined(packs)
