from itertools import pairwise

import keras
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from tests.models import tiny
from textmill.models.lstm import FastLSTM
from textmill.text.marks import BOUNDARY, PADDING

NETWORKS = {
    "lstm": {},
    "gru": {"model.network": "gru", "model.tied": False},
    "bidirectional": {"model.bidirectional": True, "model.context": 3},
}


@pytest.mark.parametrize("options", NETWORKS.values(), ids=NETWORKS)
def test_stepping_gives_the_probabilities_of_a_full_pass(options):
    network, _ = tiny.next_word(options)
    ids = [BOUNDARY, 5, 3, 1, 9, 4, 4]
    whole = tf.nn.softmax(network.logits(network.read_all(tf.ragged.constant([ids]))))
    # The longer second row pads the first, which must not disturb its state.
    hidden, state = network.read(tf.ragged.constant([ids[:2], ids]))
    np.testing.assert_allclose(tf.nn.softmax(network.logits(hidden))[1], whole[-1], atol=1e-6)
    for position in range(1, len(ids) - 1):
        np.testing.assert_allclose(
            tf.nn.softmax(network.logits(hidden))[0], whole[position], atol=1e-6
        )
        hidden, state = network.step(tf.constant([ids[position + 1]] * 2), state)


def test_a_bidirectional_network_cannot_see_the_answer():
    network, _ = tiny.next_word(NETWORKS["bidirectional"])
    hidden = network.read_all(tf.ragged.constant([[BOUNDARY, 5, 6], [BOUNDARY, 5, 9]]))
    np.testing.assert_allclose(hidden[:2], hidden[3:5], atol=1e-6)


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("steps", [5, 70], ids=["unrolled", "long"])
def test_the_fast_lstm_matches_keras_with_its_gradients(backwards, steps):
    inputs, state = tf.random.normal([3, steps, 4], seed=0), [tf.random.normal([3, 6], seed=1)] * 2
    options = {"return_sequences": True, "return_state": True, "go_backwards": backwards}
    ours, stock = FastLSTM(6, use_cudnn=False, **options), keras.layers.LSTM(6, **options)
    ours.build(inputs.shape)
    stock.build(inputs.shape)
    ours.set_weights(stock.get_weights())

    def results(layer):
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            outputs = layer(inputs, initial_state=state, training=True)
            loss = tf.reduce_sum(outputs[0] ** 2)
        return [*outputs, *tape.gradient(loss, [inputs, *(w.value for w in layer.weights)])]

    for found, expected in zip(tf.function(results)(ours), results(stock), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-5, rtol=1e-4)
    for found, expected in zip(ours(inputs, state), stock(inputs, state), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-5)  # as it serves


def test_the_sampled_softmax_estimates_the_full_one():
    words = " ".join(f"w{number}" for number in range(300))
    network, _ = tiny.next_word(text=words, samples=100, layers=[8], spread=0.5)
    hidden, targets = tf.random.normal([64, 8], seed=0), tf.range(3, 259, 4)
    sampled = np.mean([network.loss(hidden, targets, training=True).loss for _ in range(30)])
    assert sampled == pytest.approx(float(network.loss(hidden, targets, False).loss), rel=0.01)


def _gradient_error(spoil):
    """How far the mean sampled gradient is from the full one, as a share of the full one's size."""
    text = " ".join(f"w{number}" for number in range(400))
    counts = np.array([0, *(50_000 / np.arange(1, 403) ** 1.1)])  # by Zipf's law
    network, _ = tiny.next_word(text=text, samples=80, layers=[8], spread=0.3, counts=counts)
    sampler, random = network.sampler, np.random.default_rng(0)
    sampler._corrections[1:] = spoil(sampler._corrections[1:])
    hidden = tf.constant(random.normal(size=(64, 8)), tf.float32)
    targets = tf.constant(random.choice(len(counts), 64, p=counts / counts.sum()), tf.int32)
    sources = [hidden, network.embedding.value, network.bias.value]

    def gradients():
        with tf.GradientTape() as tape:
            tape.watch(hidden)
            loss = network.loss(hidden, targets, training=True).loss
        return [*map(tf.convert_to_tensor, tape.gradient(loss, sources))]

    sample = tf.function(gradients, autograph=False)
    means = [np.mean(draws, axis=0) for draws in zip(*(sample() for _ in range(600)), strict=True)]
    network.sampler = None
    pairs = zip(means, gradients(), strict=True)
    return max(np.linalg.norm(mean - full) / np.linalg.norm(full) for mean, full in pairs)


def test_the_sampled_gradient_agrees_on_average_with_the_full_one():
    # The estimate is a ratio of sums, so a small bias stays however many draws are averaged.
    assert _gradient_error(lambda corrections: corrections) < 0.05


@pytest.mark.parametrize("spoil", [np.zeros_like, np.negative], ids=["dropped", "wrong sign"])
def test_that_agreement_needs_the_correction_for_sampling(spoil):
    assert _gradient_error(spoil) > 0.5


_RECORDS = st.lists(st.lists(st.integers(3, 9), max_size=9), min_size=1, max_size=12)


@pytest.mark.parametrize("ends", [True, False])
def test_batches_hold_every_prefix_once(ends):
    network, _ = tiny.next_word({"text.predict_ends": ends})

    @given(_RECORDS)
    def check(records):
        block = tiny.block_of([[*record, BOUNDARY] for record in records])
        batches = list(network.batches(block, tiny.SCHEDULE, np.random.default_rng(0)))
        found = [
            pair
            for batch in batches
            for pair in zip(batch["inputs"].ravel(), batch["targets"].ravel(), strict=True)
            if pair[1] != PADDING
        ]
        lines = [[BOUNDARY, *record, BOUNDARY] if ends else record for record in records]
        assert sorted(found) == sorted(pair for line in lines for pair in pairwise(line))
        assert (len(batches) - 1) * batches[0]["inputs"].size < len(block.ids)

    check()
