from types import SimpleNamespace

import keras
import numpy as np
import pytest
import tensorflow as tf

from tests.models import tiny
from textmill.models import checkpoint, dataset
from textmill.models.device import DevicePolicy
from textmill.models.export import export
from textmill.models.optimizer import LazyAdam
from textmill.models.training import TrainingLoop
from textmill.models.warm_start import WarmStart
from textmill.schemas.errors import RejectedError
from textmill.text.marks import BOUNDARY, RESERVED, UNKNOWN

RISING = tiny.block_of([[first, first + 1, first + 2, BOUNDARY] for first in range(3, 9)] * 10)
FALLING = tiny.block_of([[first + 2, first + 1, first, BOUNDARY] for first in range(3, 9)])


def loop_for(path, validation=RISING, schedule=tiny.SCHEDULE, blocks=None, **settings):
    policy = settings.pop("policy", DevicePolicy("float32", False))
    network, _ = tiny.next_word({"training": settings}, layers=[8], samples=10, policy=policy)
    blocks = blocks or (lambda seed: [RISING])
    return network, TrainingLoop(network, schedule, blocks, len(RISING.ids), validation, str(path))


@pytest.mark.parametrize("dtype", ["float32", "mixed_bfloat16", "mixed_float16"])
def test_training_learns_a_pattern(tmp_path, dtype):
    schedule = tiny.SCHEDULE.model_copy(update={"epochs": 30})
    history = (
        loop_for(tmp_path, schedule=schedule, policy=DevicePolicy(dtype, False))[1].run().history
    )
    assert history[-1].validation_loss < 0.4 * history[0].validation_loss


def test_a_resumed_run_ends_exactly_where_an_unbroken_one_does(tmp_path, monkeypatch):
    unbroken, loop = loop_for(tmp_path / "unbroken")
    steps = loop.run().steps
    monkeypatch.setattr(checkpoint, "SHORTEST_INTERVAL", 0)
    monkeypatch.setattr(checkpoint, "_LARGEST_SHARE", 1e9)
    epochs = []

    def breaks_in_the_third_epoch(seed):
        epochs.append(seed)
        if len(epochs) == 3:
            raise KeyboardInterrupt
        return [RISING]

    with pytest.raises(KeyboardInterrupt):
        loop_for(tmp_path / "broken", blocks=breaks_in_the_third_epoch)[1].run()
    resumed, loop = loop_for(tmp_path / "broken", blocks=breaks_in_the_third_epoch)
    assert loop.run().steps == steps
    assert len(epochs) == 3 + 5
    for found, expected in zip(resumed.get_weights(), unbroken.get_weights(), strict=True):
        np.testing.assert_array_equal(found, expected)


def test_training_stops_on_validation_and_keeps_the_best_weights(tmp_path):
    schedule = tiny.SCHEDULE.model_copy(update={"epochs": 50})
    _, loop = loop_for(tmp_path, FALLING, schedule, patience=2)
    losses = [point.validation_loss for point in loop.run().history]
    assert len(losses) == np.argmin(losses) + 3 < 50
    assert loop._validate(FALLING)[0] == pytest.approx(min(losses))


def test_a_single_epoch_still_has_a_curve(tmp_path):
    history = (
        loop_for(tmp_path, schedule=tiny.SCHEDULE.model_copy(update={"epochs": 1}))[1].run().history
    )
    assert [point.validation_loss is None for point in history] == [True] * 4 + [False]


def test_caps_on_time_and_steps(tmp_path):
    endless = tiny.SCHEDULE.model_copy(update={"epochs": 10**6})
    assert loop_for(tmp_path / "a", None, endless, max_steps=13)[1].run().steps == 13
    assert loop_for(tmp_path / "b", RISING, endless, max_minutes=1e-6)[1].run().steps == 1


def test_a_loss_that_is_not_a_number_stops_the_run(tmp_path):
    network, loop = loop_for(tmp_path)
    network.bias.assign(network.bias * np.nan)
    with pytest.raises(RejectedError, match="learning_rate"):
        loop.run()


@pytest.mark.parametrize("momentum", [0.0, 0.9])
def test_the_optimizer_is_adamw_on_the_rows_it_touches(momentum):
    start = np.random.default_rng(0).normal(size=(4, 2)).astype(np.float32)
    ours, theirs = tf.Variable(start), keras.Variable(start)
    lazy = LazyAdam([ours], 0.1, momentum)
    stock = keras.optimizers.AdamW(0.01, 0.1, momentum, epsilon=1e-8)
    for scale in (0.1, -0.2, 0.05):
        gradient = tf.IndexedSlices(tf.fill([3, 2], scale), tf.constant([1, 2, 1]), [4, 2])
        lazy.apply([gradient], tf.constant(0.01))
        stock.apply([tf.convert_to_tensor(gradient)], [theirs])
    np.testing.assert_allclose(ours[1:3], theirs.numpy()[1:3], atol=1e-5)
    np.testing.assert_array_equal(ours.numpy()[[0, 3]], start[[0, 3]])


def test_each_word_keeps_its_weights_in_a_warm_start(tmp_path):
    old, old_words = tiny.next_word({"model.tied": False}, "one two three")
    score = tiny.signatures(old, old_words)["score"]
    export(old, tiny.data_for(old_words), {"score": score}, str(tmp_path))
    served = SimpleNamespace(weights=list(old.named_weights()), libraries=[])
    new, _ = tiny.next_word({"model.tied": False}, "two fresh one three", spread=0)
    WarmStart(str(tmp_path), served, np.array([])).copy_weights(
        new, [b"two", b"fresh", b"one", b"three"]
    )
    for name, table in new.tables().items():
        rows = [0, 1, 2, RESERVED + 1, UNKNOWN, RESERVED, RESERVED + 2]
        np.testing.assert_allclose(table.numpy(), old.tables()[name].numpy()[rows], atol=1e-6)
    np.testing.assert_array_equal(new.stack[1].get_weights()[0], old.stack[1].get_weights()[0])


def test_weights_are_carried_over_by_name_and_not_by_position():
    old, words = tiny.next_word({"model.tied": False}, layers=[8])
    stored = {name: weight.numpy() + 1 for name, weight in reversed(old.named_weights().items())}
    new, _ = tiny.next_word(layers=[8, 8])  # with no output table, and one more layer
    fresh = {name: weight.numpy() for name, weight in new.named_weights().items()}
    new.carry_over(stored, np.arange(len(words)))
    assert len(fresh.keys() & stored.keys()) == 5
    for name, weight in new.named_weights().items():
        np.testing.assert_array_equal(weight.numpy(), stored.get(name, fresh[name]))


def test_a_large_corpus_streams_in_bounded_blocks(tmp_path):
    with tf.io.TFRecordWriter(str(tmp_path / "packs"), "GZIP") as writer:
        for key in range(50):
            example = tf.train.Example()
            feature = example.features.feature
            for name, values in {"ids": [key] * 20, "counts": [20], "key": [key]}.items():
                feature[f"{name}$ragged_values"].int64_list.value.extend(values)
            feature["label$ragged_values"].bytes_list.value.append(b"")
            writer.write(example.SerializeToString())
    blocks = list(dataset.Dataset([str(tmp_path / "*")], 100).blocks(seed=1))
    assert [len(block.ids) for block in blocks] == [100] * 10
    assert sorted(key for block in blocks for key in block.keys) == list(range(50))
