"""What can be shown of GPU training without a GPU."""

import dataclasses
import json
import subprocess
import sys

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras.src.backend.tensorflow import rnn
from tensorflow.core.protobuf import saved_model_pb2

from tests.models import tiny
from textmill.models import descent
from textmill.models.device import DevicePolicy, training_policy
from textmill.models.network import network_class
from textmill.models.step import Step
from textmill.pipeline.config import load_settings
from textmill.schemas.errors import InputError
from textmill.text.vocabulary import Vocabulary

GPU = DevicePolicy("mixed_float16", cudnn=True)
NETWORKS = [
    {"task": task, "model.network": network, "model.bidirectional": both_ways}
    for task in ("next-word", "classify")
    for network, both_ways in [("lstm", False), ("gru", False), ("lstm", True)]
]


@pytest.fixture
def gpus(monkeypatch):
    def install(*capabilities):
        monkeypatch.setattr(tf.config, "list_physical_devices", lambda kind: list(capabilities))
        details = lambda found: {"compute_capability": found, "device_name": "Tesla"}  # noqa: E731
        monkeypatch.setattr(tf.config.experimental, "get_device_details", details)

    return install


def policy_for(**training):
    return training_policy(load_settings(None, None, {"training": training}))


def test_the_policy_follows_the_hardware_and_settings(gpus):
    gpus((9, 0), (6, 0))
    assert policy_for() == DevicePolicy("mixed_float16", True, ("GPU:0",))
    assert policy_for(gpus=2) == DevicePolicy("float32", True, ("GPU:0", "GPU:1"))
    assert policy_for(device="cpu").describe() == "CPU"
    with pytest.raises(InputError, match="3 GPUs, and TensorFlow finds 2"):
        policy_for(gpus=3)
    gpus()
    assert policy_for().describe() == "CPU"
    with pytest.raises(InputError, match="a GPU, and TensorFlow finds none"):
        policy_for(device="gpu")


def test_a_gpu_that_tensorflow_has_no_kernels_for_is_passed_over_or_named(gpus):
    gpus((3, 7))
    assert policy_for().describe() == "CPU"
    with pytest.raises(InputError, match="no kernels for the Tesla"):
        policy_for(device="gpu")


def test_a_gpu_has_larger_defaults_on_a_large_corpus_only():
    settings = load_settings(None, None, {"training.window": 7})
    kind, small = network_class(settings), tiny.survey(settings)
    assert kind.size(settings, small, GPU) == kind.size(settings, small)
    words = Vocabulary([f"w{n}" for n in range(9_000)], settings.tokenizer)
    large = dataclasses.replace(small, vocabulary=words, targets=20_000_000)
    (narrow, cpu), (wide, gpu) = kind.size(settings, large), kind.size(settings, large, GPU)
    assert wide.layers > narrow.layers
    assert gpu.batch_size > cpu.batch_size and gpu.softmax_samples > cpu.softmax_samples
    assert gpu.window == 7


def operations(graph):
    functions = [node for function in graph.library.function for node in function.node_def]
    return [*graph.node, *functions]


@pytest.mark.parametrize("options", NETWORKS, ids=str)
def test_every_recurrent_layer_takes_the_cudnn_path_in_half_precision(options, monkeypatch):
    """Keras checks its conditions as it traces, and falls back silently if one fails."""
    monkeypatch.setattr(rnn, "_is_gpu_available", lambda: True)
    settings = load_settings(None, None, options | {"model.layers": [8, 8]})
    network, schedule = tiny.sized(settings, tiny.survey(settings), GPU)
    batch = next(network.batches(tiny.corpus(settings), schedule, np.random.default_rng(0)))
    step = tf.function(Step(network, schedule), autograph=False)
    nodes = operations(step.get_concrete_function(batch, tf.constant(0.1)).graph.as_graph_def())
    layers = 4 if options["model.bidirectional"] else 2
    for name in ("CudnnRNNV3", "CudnnRNNBackpropV3"):
        kinds = [node.attr["T"].type for node in nodes if node.op == name]
        assert kinds == [tf.float16.as_datatype_enum] * layers
    for layer in network._flatten_layers():
        if isinstance(layer, keras.layers.RNN):
            assert layer.use_bias and not (layer.unroll or layer.recurrent_dropout)
            assert (layer.activation.__name__, layer.recurrent_activation.__name__) == (
                "tanh",
                "sigmoid",
            )
            assert getattr(layer, "reset_after", True)
    assert "Assert" not in {node.op for node in nodes}  # of a mask, which training never needs


@pytest.mark.parametrize("options", [NETWORKS[0], NETWORKS[4]], ids=str)
def test_an_export_from_a_gpu_holds_only_what_a_cpu_runs(options, monkeypatch, tmp_path):
    real_run = descent.TrainingLoop.run

    def train_then_find_a_gpu(loop, write):
        reached = real_run(loop, write)
        monkeypatch.setattr(rnn, "_is_gpu_available", lambda: True)
        return reached

    monkeypatch.setattr(descent, "training_policy", lambda settings: GPU)
    monkeypatch.setattr(descent.TrainingLoop, "run", train_then_find_a_gpu)
    tiny.fit(load_settings(None, None, options | {"training.max_steps": 2}), tmp_path)
    saved = saved_model_pb2.SavedModel.FromString((tmp_path / "model/saved_model.pb").read_bytes())
    nodes = operations(saved.meta_graphs[0].graph_def)
    assert not [node.op for node in nodes if "cudnn" in node.op.lower() or "GPU" in node.device]
    assert tf.float16.as_datatype_enum not in {node.attr["T"].type for node in nodes}
    answer = tf.saved_model.load(tmp_path / "model").signatures["serving_default"](
        tf.constant([""])
    )
    assert np.isfinite(answer["probabilities"]).all()


def test_a_step_that_overflows_float16_is_skipped_and_lowers_the_scale():
    network, _ = tiny.next_word(policy=DevicePolicy("mixed_float16", cudnn=False))
    step = Step(network, tiny.SCHEDULE)
    batch = {"inputs": np.full((4, 6), 3, np.int32), "targets": np.full((4, 6), 4, np.int32)}
    learn, before = tf.function(step, autograph=False), network.bias.numpy()
    step._scale.assign(2.0**40)
    learn(batch, tf.constant(0.1))
    assert step._scale.numpy() == 2.0**39
    np.testing.assert_array_equal(network.bias.numpy(), before)
    step._scale.assign(2.0**8)
    learn(batch, tf.constant(0.1))
    assert network.bias.numpy()[4] > before[4]


@pytest.mark.runs
def test_two_devices_learn_what_one_does(tmp_path):
    """In a new process, since devices can be split only before TensorFlow starts."""
    command = [sys.executable, "-m", "tests.models.two_devices", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    accounts, adding_devices = json.loads(done.stdout)
    assert adding_devices == ["CPU:1"]  # the first of the two, where CPU:0 stands for the host
    for one, two in accounts:
        assert (one["device"], two["device"]) == ("CPU", "2 CPUs")
        assert one["history"][-1]["loss"] < one["history"][0]["loss"]
        for alone, shared in zip(one["history"], two["history"], strict=True):
            assert shared["loss"] == pytest.approx(alone["loss"], rel=1e-4)
            assert shared["validation_loss"] == pytest.approx(alone["validation_loss"], rel=1e-4)
