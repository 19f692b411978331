"""A tiny untrained network that knows only word frequencies, with real n-gram counts."""

import dataclasses

import numpy as np
import tensorflow as tf

from tests.models import tiny
from textmill.models.dataset import InMemory
from textmill.text import ngram_counts
from textmill.text.tokenization import tokenize


def batch_of(texts, settings, records=None, uncut=True):
    """What Transform hands Beam."""
    tokens = tokenize(tf.constant(texts), settings)
    words, positions = tf.unique(tokens.values)
    records = np.arange(len(texts)) if records is None else np.array(records)
    splits = tokens.row_splits.numpy()
    return words.numpy(), positions.numpy(), splits, records, np.full(len(texts), uncut)


def model_of(texts, options=(), validation=()):
    """The network and its data. Each text counts as two records."""
    network, vocabulary = tiny.next_word(options, " ".join(texts), layers=(8,), spread=0.01)
    id_of = ngram_counts._ids(vocabulary.encoded)
    shards = ngram_counts._occurrences(batch_of(texts * 2, network.settings), id_of, 1, True)
    parts = (ngram_counts._count(shard, [seen], 2, 5)[1] for shard, seen in shards)
    data = dataclasses.replace(
        tiny.data_for(vocabulary), ngrams=ngram_counts.NgramCounts.joined(parts)
    )
    if validation:
        block = tiny.block_of([[3]] * len(validation))
        block = dataclasses.replace(block, texts=np.array([*map(str.encode, validation)], object))
        data = dataclasses.replace(data, validation=InMemory(block))
    return network, data
