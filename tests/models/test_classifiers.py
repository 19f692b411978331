import keras
import numpy as np
import pytest
import tensorflow as tf

from tests.models import tiny
from textmill.models.export import trace
from textmill.models.training import TrainingLoop
from textmill.pipeline.config import load_settings
from textmill.tasks.classify.task import Classify

WORDS = ["red", "green", "blue", "a", "very"]
BLOCK = tiny.block_of(
    [[6] + [7] * extra + [3 + colour] for colour in range(3) for extra in range(4)] * 4,
    [label for label in (b"R", b"G", b"B") for _ in range(4)] * 4,
)


@pytest.mark.parametrize(
    "options",
    [
        {"model.network": "pooling"},
        {"model.network": "flatten", "text.max_tokens": 6, "model.dense": [8]},
        {"model.network": "lstm", "model.layers": [8]},
        {"model.network": "gru", "model.layers": [8, 8], "model.bidirectional": True},
    ],
    ids=lambda options: options["model.network"],
)
def test_each_network_learns_and_serves_raw_text(tmp_path, options):
    keras.utils.set_random_seed(0)
    settings = load_settings(None, None, {"task": "classify", **options})
    data = tiny.survey(settings, BLOCK, WORDS)
    network, schedule = tiny.sized(settings, data)
    TrainingLoop(network, schedule, data.dataset.blocks, data.targets, None, str(tmp_path)).run()

    classify = trace(Classify().signatures(network, data, None)["serving_default"])
    found = classify(tf.constant(["A very very RED", "a green", "", "a very blue"]))
    assert found["label"].numpy()[[0, 1, 3]].tolist() == [b"R", b"G", b"B"]
    alone = classify(tf.constant(["a green"]))["probabilities"]
    np.testing.assert_allclose(found["probabilities"][1], alone[0], atol=1e-5)
    np.testing.assert_allclose(np.sum(found["probabilities"], axis=1), 1, atol=1e-5)
