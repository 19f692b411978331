"""`tfds:NAME`: a TensorFlow Datasets data set, with its own splits and class names."""

import hashlib
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from typing import Any

from textmill.corpus.fingerprint import fingerprint
from textmill.corpus.listing import identity, list_files
from textmill.corpus.readers.cells import UnreadableCellError, as_text, label_in, unreadable
from textmill.corpus.readers.columns import choose_columns, join_cells
from textmill.corpus.readers.reader import Reader
from textmill.corpus.reading import Reading, Row
from textmill.corpus.source import Source
from textmill.schemas.errors import InputError
from textmill.schemas.records import Split
from textmill.storage.filesystem import GCS

PREFIX = "tfds:"
BATCH_ROWS = 256
_OWN_NAMES: dict[Split, tuple[str, ...]] = {
    "train": ("train",),
    "validation": ("validation", "valid", "val", "dev"),
    "test": ("test",),
}


class TfdsReader(Reader):
    name = "tfds"

    def read(self, reading: Reading) -> Iterator[Row]:
        return _rows(reading)


def find(given: str, split: Split, also: Sequence[Split]) -> list[Source]:
    """The data set's own split of that name, and those of `also` that it has."""
    builder = _prepared(given)
    splits = builder.info.splits
    sources: list[Source] = []
    for wanted in (split, *also):
        own = next((name for name in _OWN_NAMES[wanted] if name in splits), None)
        if own is None and wanted == split:
            if len(splits) > 1:
                raise InputError(
                    f"{given}: has no {split} split, only {', '.join(sorted(splits))}. Save the "
                    "one that you want to a file, and give that."
                )
            own = next(iter(splits))
        if own is not None and all(source.tfds_split != own for source in sources):
            sources.append(_source(builder, own, wanted))
    return sources


def _rows(reading: Reading) -> Iterator[Row]:
    import tensorflow as tf
    import tensorflow_datasets as tfds

    builder = tfds.builder_from_directory(reading.source.path)
    features = builder.info.features
    names = sorted(features.keys())
    texts, labels = choose_columns(names, reading)
    if reading.labels != "required":
        labels = [label for label in labels if features[names[label]].shape == ()]
    wanted = [names[i] for i in (*texts, *labels)]
    for name in wanted:
        if features[name].shape != ():
            raise reading.error(unreadable(UnreadableCellError(f"{name!r} is not one value")))
    examples = builder.as_dataset(
        split=reading.source.tfds_split,
        batch_size=BATCH_ROWS,
        decoders=tfds.decode.PartialDecoding(set(wanted)),
        read_config=tfds.ReadConfig(try_autocache=False, interleave_cycle_length=1),
    )
    number = 0
    try:
        for batch in examples.as_numpy_iterator():
            columns = [_values(batch[name].tolist(), features[name]) for name in wanted]
            for cells in zip(*columns, strict=True):
                row = (
                    join_cells([as_text(cell) for cell in cells[: len(texts)]]),
                    label_in(dict([*zip(wanted, cells, strict=True)][len(texts) :]), reading),
                    None,
                )
                number += 1
                yield row
    except UnreadableCellError as error:
        raise reading.error(f"in example {number + 1}, {unreadable(error)}") from None
    except tf.errors.OpError as error:
        raise reading.error(
            f"is damaged or cut off after example {number}. Delete {reading.source.path} and "
            "prepare it again."
        ) from error


def _values(values: list[Any], feature: Any) -> list[Any]:
    """Classes by name. TFDS marks an unlabelled example with -1."""
    if not hasattr(feature, "num_classes"):
        return values
    return [None if value < 0 else feature.int2str(value) for value in values]


def _source(builder: Any, own: str, split: Split) -> Source:
    folder = identity(str(builder.data_dir))
    shards = set(builder.info.splits[own].filenames)
    files = [
        Source(file.path, str(file.relative), file.size, checksum=file.checksum)
        for file in list_files(folder, None)
        if file.relative.name in shards or file.relative.name.endswith("labels.txt")
    ]
    schema = json.dumps(builder.info.features.to_json(), sort_keys=True)
    return Source(
        path=folder,
        name=f"{PREFIX}{builder.info.full_name}/{own}",
        size=sum(file.size for file in files),
        split=split,
        format=TfdsReader.name,
        checksum=hashlib.sha256((fingerprint(files) + schema).encode()).hexdigest(),
        tfds_split=own,
    )


def _prepared(given: str) -> Any:
    import tensorflow_datasets as tfds
    from tensorflow_datasets.core import read_only_builder, registered

    name = given.removeprefix(PREFIX)
    data_dir = os.environ.get("TFDS_DATA_DIR") or None  # TFDS reads it only when first imported
    try:
        if name.startswith((".", "/", GCS)):
            return tfds.builder_from_directory(identity(name))
        try:
            # tfds.builder would download a newer version than the one that is already here.
            return read_only_builder.builder_from_files(name, data_dir=data_dir)
        except registered.DatasetNotFoundError:
            builder = tfds.builder(name, data_dir=data_dir)
        with redirect_stdout(sys.stderr):  # it prints its progress, and stdout is for results
            builder.download_and_prepare()
        return builder
    except registered.DatasetNotFoundError:
        raise InputError(
            f"{given}: TensorFlow Datasets has no such data set, and none is prepared under that "
            "name. Check the name, or set TFDS_DATA_DIR to the folder that holds it."
        ) from None
    except Exception as error:  # each data set's own code downloads, and fails in its own way
        cause = str(error).strip().partition("\n")[0][:300] or type(error).__name__
        raise InputError(
            f"{given}: could not be loaded or downloaded ({cause}). Check the name and the "
            "network, or set TFDS_DATA_DIR to a folder where it is prepared."
        ) from error
