from itertools import chain

import apache_beam as beam
import numpy as np
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to

from textmill.schemas.settings import TextSettings
from textmill.text.marks import MASKED
from textmill.text.word_counts import CommonWords, TokenBatch


def batch(rows):
    """Each row is a record's number, its text, and whether that is all of it."""
    records, texts, uncut = zip(*rows, strict=True)
    tokens = [text.encode().split() for text in texts]
    words, positions = np.unique(np.array([*chain(*tokens)], object), return_inverse=True)
    splits = np.cumsum([0, *map(len, tokens)])
    return tuple(TokenBatch(words, positions, splits, np.array(records), np.array(uncut)))


def assert_words(rows, expected, **settings):
    """However the rows fall into batches."""
    with beam.Pipeline(FnApiRunner()) as pipeline:
        for size in {1, len(rows)}:
            batches = [batch(rows[n : n + size]) for n in range(0, len(rows), size)]
            created = pipeline | f"Create{size}" >> beam.Create(batches)
            words = created | f"Choose{size}" >> CommonWords(TextSettings(**settings), 5)
            assert_that(words, equal_to([expected.encode().split()]), f"Check{size}")


ROWS = [
    (1, f"the the cat {MASKED}", True),
    (2, f"the cat {MASKED}" + " repeated" * 50, True),
    (3, "", True),
    *[(4, "copied", True)] * 4,
    *[(5, "stock", True)] * 5,
    *[(6, "the cut", False)] * 9,
]


def test_a_record_counts_once_with_its_repeats_copies_and_passages():
    assert_words(ROWS, "the stock cat")


def test_the_limits_apply():
    assert_words(ROWS, "the stock", min_count=3)
    assert_words(ROWS, "repeated the cut", min_count=1, vocabulary_size=3)


def test_a_single_record_counts_its_occurrences():
    assert_words([(1, "row row row your boat boat", True)], "row boat")
