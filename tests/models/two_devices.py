"""Fits each task on one logical CPU and on two, and prints the Trainer's accounts."""

import json
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

from tests.models import tiny
from textmill.models import checkpoint, descent
from textmill.models.device import DevicePolicy
from textmill.models.step import Step
from textmill.pipeline.config import load_settings

# 25 records in batches of 3 leave a last batch of one row, and so an idle device.
COMMON = {"model.dropout": 0, "model.layers": 8, "training.epochs": 3, "training.batch_size": 3}
TASKS = [
    {"training.softmax_samples": 6, "training.window": 4},
    {"task": "classify", "model.network": "gru"},
]


def account(options, devices, folder):
    descent.training_policy = lambda settings: DevicePolicy("float32", False, devices)
    return tiny.fit(load_settings(None, None, COMMON | options), folder).model_dump()


def adding_devices():
    """Where the gradients of CPU:1 and CPU:2 are added up."""
    policy = DevicePolicy("float32", False, ("CPU:1", "CPU:2"))
    settings = load_settings(None, None, COMMON | TASKS[1])
    with policy.strategy().scope():
        network, schedule = tiny.sized(settings, tiny.survey(settings), policy)
    batch = next(network.batches(tiny.corpus(settings), schedule, np.random.default_rng(0)))
    step = tf.function(Step(network, schedule), autograph=False)
    graph = step.get_concrete_function(batch, tf.constant(0.1)).graph
    sums = [op for op in graph.get_operations() if op.type == "AddN" and "/" not in op.name]
    return sorted({op.device.partition("device:")[2] for op in sums})


if __name__ == "__main__":
    cpu = tf.config.list_physical_devices("CPU")[0]
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 3)
    checkpoint.SHORTEST_INTERVAL = 0
    accounts = [
        [
            account(options, devices, Path(sys.argv[1], f"{number}-{len(devices)}"))
            for devices in [("CPU:0",), ("CPU:0", "CPU:1")]
        ]
        for number, options in enumerate(TASKS)
    ]
    print(json.dumps([accounts, adding_devices()]))
