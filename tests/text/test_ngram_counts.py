from collections import Counter, defaultdict

import apache_beam as beam
import numpy as np
import pytest
import tensorflow as tf
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tasks.next_word.mixing import batch_of
from textmill.schemas.settings import Settings
from textmill.tasks.next_word.ngram_table import NgramTable
from textmill.text import ngram_counts
from textmill.text.marks import BOUNDARY, RESERVED, UNKNOWN
from textmill.text.ngram_counts import CONTEXT_TOKENS, NgramCounts, SharedNgrams

WORDS = [b"a", b"b", b"c"]


def counted(folder, *batches):
    with beam.Pipeline(FnApiRunner()) as pipeline:
        vocabulary = pipeline | "Words" >> beam.Create([WORDS])
        found = pipeline | beam.Create(batches) | SharedNgrams(vocabulary, Settings().text, 5)
        _ = found | beam.Map(lambda arrays: np.savez(folder / "counts.npz", *arrays))
    return NgramCounts(*np.load(folder / "counts.npz").values())


@settings(max_examples=5)
@given(st.lists(st.text("abcx", max_size=8), min_size=2, max_size=30))
def test_the_table_holds_what_two_records_do(tmp_path_factory, records):
    texts, half = [" ".join(record) for record in records], len(records) // 2
    batches = [
        batch_of(texts[part], Settings(), range(len(texts))[part])
        for part in (slice(half), slice(half, None))
    ]
    table = NgramTable(counted(tmp_path_factory.mktemp("ngrams"), *batches))

    counts, holders = defaultdict(Counter), defaultdict(set)
    for number, record in enumerate(records):
        words = [UNKNOWN if one == "x" else RESERVED + "abc".index(one) for one in record]
        ids = BOUNDARY, *words, BOUNDARY
        for end in range(len(ids)):
            for start in range(max(end - CONTEXT_TOKENS, 0), end):
                counts[ids[start:end]][ids[end]] += 1
                holders[ids[start : end + 1]].add(number)
    padded = [(0,) * (CONTEXT_TOKENS - len(context)) + context for context in counts]
    found = zip(*(part.numpy() for part in table.followers(tf.constant(padded))), strict=True)
    for (context, seen), row in zip(counts.items(), found, strict=True):
        words, *logs = (part[len(context) - 1] for part in row)
        times, total = (np.exp(one).round() for one in logs)
        kept = {word: n for word, n in seen.items() if len(holders[*context, word]) > 1}
        assert {word: n for word, n in zip(words, times, strict=True) if word} == kept
        assert not kept or total == pytest.approx(seen.total(), rel=0.03)


@pytest.mark.parametrize(("copies", "uncut", "kept"), [(4, True, 0), (5, True, 6), (9, False, 0)])
def test_one_record_counts_only_as_a_stock_phrase(tmp_path, copies, uncut, kept):
    batch = batch_of(["a b"] * copies, Settings(), [7] * copies, uncut)
    assert len(counted(tmp_path, batch).words) == kept


def test_a_large_corpus_is_sampled(monkeypatch):
    monkeypatch.setattr(ngram_counts, "_MOST_TOKENS", 2_000)
    texts = [" ".join(row) for row in np.random.default_rng(0).choice([*"abc"], (1_000, 20))]
    shards = ngram_counts._occurrences(
        batch_of(texts, Settings()), ngram_counts._ids(WORDS), 20_000, True
    )
    assert 40 < len({record for _, seen in shards for record in seen.records}) < 200
