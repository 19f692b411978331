"""ExampleGen: reads the input with Beam, splits it, and writes packs of records.

TFX's own fingerprints files by size and time, and its driver doesn't run on Kubeflow.
"""

import json
import pickle
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import apache_beam as beam
import tensorflow as tf
from tfx.dsl.component.experimental.annotations import (
    BeamComponentParameter,
    OutputArtifact,
    Parameter,
)
from tfx.dsl.component.experimental.decorators import component
from tfx.types import artifact_utils, standard_artifacts
from tfx.utils import io_utils

from textmill.corpus.checks import check_corpus
from textmill.corpus.discovery import find_sources
from textmill.corpus.entry_cache import Part, parts_of, read_part
from textmill.corpus.packs import to_examples
from textmill.corpus.splitting import Entry, Splitter, count_labels
from textmill.corpus.word_lists import fingerprint_with_lists
from textmill.evaluation.ledger import Ledger
from textmill.schemas.corpus import Corpus
from textmill.schemas.errors import InputError
from textmill.schemas.features import record_schema
from textmill.schemas.records import SPLITS
from textmill.schemas.settings import Settings
from textmill.storage.paths import to_path
from textmill.text.masking import count_secrets
from textmill.workspace.layout import Workspace

_BUCKET_BYTES = 8_000_000  # of input; a worker holds one bucket in memory
_ENTRIES_AT_ONCE = 20_000
_TALLIES, _LABELS = "tallies", "labels"
_CORPUS, _SOURCES = "corpus.json", "sources.json"


@component(use_beam=True)
def example_gen(
    examples: OutputArtifact[standard_artifacts.Examples],
    schema: OutputArtifact[standard_artifacts.Schema],
    inputs: Parameter[str],
    workspace: Parameter[str],
    settings: Parameter[str],
    expected: Parameter[str] = None,  # the fingerprint that the cache files the output under
    beam_pipeline: BeamComponentParameter[beam.Pipeline] = None,
) -> None:
    chosen = Settings.model_validate_json(settings)
    sources = find_sources(json.loads(inputs), chosen, workspace)
    corpus = Corpus(fingerprint=expected or fingerprint_with_lists(sources, chosen))
    buckets = 1 + sum(source.size for source in sources) // _BUCKET_BYTES
    cache = Path(str(Workspace(workspace).entry_cache)).absolute()  # a bucket has none
    reading = beam.FlatMap(_read, chosen, buckets, cache).with_outputs(
        _TALLIES, _LABELS, main="entries"
    )
    with beam_pipeline as pipeline:
        read = (
            pipeline
            | beam.Create(sources, reshuffle=False)
            | "Parts" >> beam.FlatMap(parts_of, chosen)
            | beam.Reshuffle()
            | "Read" >> reading
        )
        splitter, labels = Splitter.of(sources, chosen), beam.pvalue.AsList(read[_LABELS])
        # Every near-copy of a record meets the others in one bucket.
        written = (
            read.entries
            | beam.GroupByKey()
            | "Write" >> beam.Map(_write, splitter, labels, chosen, examples.uri)
        )
        _ = (
            (read[_TALLIES], written)
            | beam.Flatten()
            | beam.io.WriteToText(f"{examples.uri}/{_TALLIES}", shard_name_template="")
        )

    sources = find_sources(json.loads(inputs), chosen, workspace)
    if fingerprint_with_lists(sources, chosen) != corpus.fingerprint:
        raise InputError(
            "The input changed while it was being read. Run again when it has been written, or "
            "run on a copy of it."
        )
    for line in to_path(examples.uri, _TALLIES).read_bytes().splitlines():
        if isinstance(tally := json.loads(line), str):
            raise InputError(tally)
        corpus += Corpus.model_validate(tally)
    check_corpus(corpus, chosen)
    to_path(examples.uri, _CORPUS).write_text(corpus.model_dump_json(), encoding="utf-8")
    to_path(examples.uri, _SOURCES).write_text(json.dumps([source.name for source in sources]))
    examples.split_names = artifact_utils.encode_split_names(list(SPLITS))
    io_utils.write_pbtxt_file(f"{schema.uri}/schema.pbtxt", record_schema())


def read_corpus(examples: standard_artifacts.Examples) -> Corpus:
    return Corpus.model_validate_json(to_path(examples.uri, _CORPUS).read_bytes())


def read_source_names(examples: standard_artifacts.Examples) -> list[str]:
    return json.loads(to_path(examples.uri, _SOURCES).read_bytes())


def _read(part: Part, settings: Settings, buckets: int, cache: Path) -> Iterator:
    """Entries travel in pickled lists, because Beam's cost is for each element."""
    skipped: Counter[str] = Counter()
    entries = read_part(part, settings, skipped, cache)
    try:
        while some := list(islice(entries, _ENTRIES_AT_ONCE)):
            if labels := count_labels(some):
                yield beam.pvalue.TaggedOutput(_LABELS, json.dumps(labels))
            by_bucket = defaultdict(list)
            for entry in some:
                by_bucket[(entry.key >> 32) % buckets].append(tuple(entry))
            yield from ((bucket, pickle.dumps(rows)) for bucket, rows in by_bucket.items())
    except InputError as error:  # as data, since a remote worker's exception loses its type
        yield beam.pvalue.TaggedOutput(_TALLIES, json.dumps(str(error)))
    if skipped:
        yield beam.pvalue.TaggedOutput(_TALLIES, Corpus(skipped=skipped).model_dump_json())


def _write(
    group: tuple[int, Iterable[bytes]],
    splitter: Splitter,
    labels: list[str],
    settings: Settings,
    uri: str,
) -> str:
    bucket, pickled = group
    splitter = splitter.knowing(sum((Counter(json.loads(some)) for some in labels), Counter()))
    division = splitter.divide(Entry(*row) for rows in pickled for row in pickle.loads(rows))
    Ledger.of(division).save(to_path(uri), bucket)
    splits = dict(division.splits)
    if not (splitter.test_share or splitter.test_given):
        # With no folds either, metrics are on the training text.
        splits["test"] = division.folded() if division.folds else splits["train"]
    for split, entries in splits.items():
        tf.io.gfile.makedirs(f"{uri}/Split-{split}")
        with tf.io.TFRecordWriter(f"{uri}/Split-{split}/{bucket:05}.tfrecord") as writer:
            for example in to_examples(entries, settings, split):
                writer.write(example)
    tally = division.summary()
    if settings.text.mask_secrets:
        tally.masked_secrets = count_secrets(e.text for s in division.splits.values() for e in s)
    return tally.model_dump_json()
