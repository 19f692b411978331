"""Tiny networks with random weights, whose graphs are the real ones."""

import dataclasses

import keras
import numpy as np
import tensorflow as tf

from textmill.models import fitting
from textmill.models.dataset import Block, Dataset
from textmill.models.device import PORTABLE
from textmill.models.export import next_word_signatures, trace
from textmill.models.next_word import ForwardNetwork, PrefixNetwork
from textmill.pipeline.config import load_settings
from textmill.schemas.card import Architecture, Schedule
from textmill.text.marks import BOUNDARY
from textmill.text.tokenizer import tokenize
from textmill.text.vocabulary import Vocabulary

TEXT = 'the cat, the cart (and) a dog sat on "mats".\n中文 there'
SCHEDULE = Schedule(
    epochs=6, batch_size=4, window=6, learning_rate=0.02, weight_decay=0, softmax_samples=0
)


def next_word(options=(), text=TEXT, layers=(8, 6), samples=0, engine=PORTABLE, spread=1.0):
    keras.utils.set_random_seed(0)
    settings = load_settings(None, None, dict(options))
    tokens = dict.fromkeys(tokenize(tf.constant([text]), settings).values.numpy())
    vocabulary = Vocabulary([token.decode() for token in tokens], settings.text.tokenizer)
    kind = PrefixNetwork if settings.model.bidirectional else ForwardNetwork
    architecture = Architecture(embedding=8, layers=list(layers), dropout=0.1)
    network = kind(settings, architecture, engine, counts_for(vocabulary), samples)
    if spread:  # so that context matters without training
        random = np.random.default_rng(0)
        network.embedding.assign(random.normal(0, spread, network.embedding.shape))
    return network, vocabulary


def counts_for(vocabulary):
    return np.array([0.0] + [10.0] * (len(vocabulary) - 1))


def signature(name, network, vocabulary):
    """The traced function, taking lists or single values and filling in the defaults."""
    function, row = next_word_signatures(network, vocabulary, counts_for(vocabulary))[name]
    traced = trace(function, row)

    def call(texts, **options):
        values = [texts, *list((row | options).values())[1:]]
        columns = [value if isinstance(value, list) else [value] * len(texts) for value in values]
        dtypes = [spec.dtype for spec in traced.inputs]
        return {k: v.numpy() for k, v in traced(*map(tf.constant, columns, dtypes)).items()}

    return call


def block_of(records, labels=None):
    ids = np.concatenate(records).astype(np.int32)
    labels = np.array(labels or [b""] * len(records), object)
    counts = np.array([len(record) for record in records])
    return Block(ids, counts, np.arange(len(records)), labels, np.zeros((len(ids), 0), np.int32))


LETTERS = Vocabulary(list("abcdefghi"), "word")


def corpus(settings):
    """25 rising runs of `LETTERS`, labelled by how they start."""
    records = [[*range(3 + n % 5, 6 + n % 5 + n % 3), BOUNDARY] for n in range(25)]
    block = block_of(records, [b"low" if record[0] < 5 else b"high" for record in records])
    return dataclasses.replace(block, prefixes=np.tile(block.ids[:, None], settings.model.context))


def dataset(settings):
    in_memory = Dataset([], 0)
    in_memory._whole = corpus(settings)
    return in_memory


def task(settings):
    kind = fitting.ClassifyTask if settings.task == "classify" else fitting.NextWordTask
    return kind(settings, LETTERS, dataset(settings))


def fit(settings, folder):
    letters, data = Vocabulary(LETTERS.tokens, "word"), dataset(settings)
    paths = str(folder / "checkpoint"), str(folder / "model")
    return fitting.fit(settings, letters, data, data, "it is a test", *paths)
