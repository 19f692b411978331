"""Tiny networks with random weights, whose graphs are the real ones."""

import dataclasses

import keras
import numpy as np
import tensorflow as tf

from textmill.models import fitting
from textmill.models.dataset import Block, Dataset
from textmill.models.device import PORTABLE
from textmill.models.export import trace
from textmill.models.network import TrainingData, network_class
from textmill.pipeline.config import load_settings
from textmill.schemas.card import Architecture, Schedule
from textmill.tasks.next_word.task import NextWord
from textmill.tasks.task import load_task
from textmill.text.marks import BOUNDARY
from textmill.text.tokenization import tokenize
from textmill.text.vocabulary import Vocabulary

TEXT = 'the cat, the cart (and) a dog sat on "mats".\n中文 there'
NETWORK_ALONE = {"completion.mixture": False}
SCHEDULE = Schedule(
    epochs=6,
    batch_size=4,
    window=6,
    learning_rate=0.02,
    momentum=0.9,
    weight_decay=0,
    softmax_samples=0,
)


def next_word(
    options=(), text=TEXT, layers=(8, 6), samples=0, policy=PORTABLE, spread=1.0, counts=None
):
    keras.utils.set_random_seed(0)
    settings = load_settings(None, None, dict(options))
    tokens = dict.fromkeys(tokenize(tf.constant([text]), settings).values.numpy())
    vocabulary = Vocabulary([token.decode() for token in tokens], settings.tokenizer)
    architecture = Architecture(embedding=8, layers=list(layers), dropout=0.1)
    schedule = SCHEDULE.model_copy(update={"softmax_samples": samples})
    data = data_for(vocabulary, counts)
    network = network_class(settings)(settings, architecture, schedule, policy, data)
    if spread:  # so that context matters without training
        random = np.random.default_rng(0)
        network.embedding.assign(random.normal(0, spread, network.embedding.shape))
    return network, vocabulary


def data_for(vocabulary, counts=None):
    counts = [0.0] + [10.0] * (len(vocabulary) - 1) if counts is None else counts
    return TrainingData(None, vocabulary, vocabulary.encoded, 0, counts=np.array(counts))


def signatures(network, vocabulary):
    return NextWord().signatures(network, data_for(vocabulary), None)


def signature(name, network, vocabulary):
    """The traced function, taking lists or single values and filling in the defaults."""
    chosen = signatures(network, vocabulary)[name]
    traced, row = trace(chosen), chosen.example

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


LETTERS = list("abcdefghi")


def corpus(settings):
    """25 rising runs of `LETTERS`, labelled by how they start."""
    records = [[*range(3 + n % 5, 6 + n % 5 + n % 3), BOUNDARY] for n in range(25)]
    block = block_of(records, [b"low" if record[0] < 5 else b"high" for record in records])
    return dataclasses.replace(block, prefixes=np.tile(block.ids[:, None], settings.model.context))


def dataset(block):
    in_memory = Dataset([], 0)
    in_memory._whole = block
    return in_memory


def survey(settings, block=None, tokens=LETTERS):
    vocabulary = Vocabulary(tokens, settings.tokenizer)
    return network_class(settings).survey(settings, vocabulary, dataset(block or corpus(settings)))


def sized(settings, data, policy=PORTABLE):
    """A network with its defaults for the data, and its schedule."""
    kind = network_class(settings)
    architecture, schedule = kind.size(settings, data)
    return kind(settings, architecture, schedule, policy, data), schedule


def fit(settings, folder):
    data, task = survey(settings), load_task(settings.task)
    paths = str(folder / "checkpoint"), str(folder / "model")
    data = dataclasses.replace(data, validation=data.dataset)
    return fitting.fit(settings, data, task.signatures, "it is a test", *paths)[0]
