"""Records as tf.Examples, and back. `schemas.features` says why they travel in packs."""

from collections.abc import Iterator, Sequence

import regex
import tensorflow as tf

from textmill.schemas import features
from textmill.schemas.settings import Settings
from textmill.schemas.signatures import text_input
from textmill.text.marks import UNSPACED
from textmill.text.morphemes import split_morphemes
from textmill.text.splitting import Entry

_PACK_CHARACTERS = 64_000
_SAMPLED_OF_A_RECORD, _SAMPLED_OF_A_PACK = 500, 6_000  # characters
_WORD = regex.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+")


def to_examples(entries: Sequence[Entry], settings: Settings, singly: bool) -> Iterator[bytes]:
    start, size = 0, 0
    for stop, entry in enumerate(entries, start=1):
        size += len(entry.text)
        if singly or size >= _PACK_CHARACTERS or stop == len(entries):
            yield _example(entries[start:stop], settings, singly)
            start, size = stop, 0


def _example(pack: Sequence[Entry], settings: Settings, singly: bool) -> bytes:
    texts = [entry.text for entry in pack]
    words = []
    if not singly:
        sample = " ".join(text[:_SAMPLED_OF_A_RECORD] for text in dict.fromkeys(texts))
        words = _WORD.findall(sample[:_SAMPLED_OF_A_PACK].lower())
    prepared = [*map(split_morphemes, texts)] if settings.text.morphemes else texts
    strings = {
        features.TEXT: prepared,
        # TFMA finds a signature's input by its name, and otherwise sends the serialized example.
        text_input(settings) if singly else features.TEXT: prepared,
        features.LABEL: (entry.label for entry in pack),
        features.SOURCE: (entry.source for entry in pack),
        features.LENGTH: (features.length_band(len(text)) for text in texts),
        features.WORDS: words or [""],
    }
    example = tf.train.Example()
    feature = example.features.feature
    for name, values in strings.items():
        feature[name].bytes_list.value.extend([value.encode(errors="replace") for value in values])
    feature[features.KEY].int64_list.value.extend([entry.key for entry in pack])
    feature[features.CHARACTERS].int64_list.value.extend([len(text) for text in texts])
    return example.SerializeToString()


def test_records(examples_uri: str, batch_size: int) -> Iterator[dict]:
    """Batches of the test split's keys, texts and labels."""
    kinds = {features.KEY: tf.int64, features.TEXT: tf.string, features.LABEL: tf.string}
    wanted = {name: tf.io.FixedLenFeature([], kind) for name, kind in kinds.items()}
    files = sorted(tf.io.gfile.glob(f"{examples_uri}/Split-test/*"))
    examples = tf.data.TFRecordDataset(files, compression_type="GZIP").batch(batch_size)
    return examples.map(lambda batch: tf.io.parse_example(batch, wanted)).as_numpy_iterator()


def training_texts(examples_uri: str) -> Iterator[list[str]]:
    """The training split, a pack at a time."""
    files = sorted(tf.io.gfile.glob(f"{examples_uri}/Split-train/*"))
    for example in tf.data.TFRecordDataset(files, compression_type="GZIP").as_numpy_iterator():
        pack = tf.train.Example.FromString(example).features.feature[features.TEXT]
        yield [text.decode() for text in pack.bytes_list.value]
