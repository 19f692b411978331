"""Fits each task on one logical CPU and on two, and prints the Trainer's accounts."""

import json
import sys
from pathlib import Path

import tensorflow as tf

from tests.models import tiny
from textmill.models import checkpoint, descent
from textmill.models.device import DevicePolicy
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


if __name__ == "__main__":
    cpu = tf.config.list_physical_devices("CPU")[0]
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
    checkpoint.SHORTEST_INTERVAL = 0
    accounts = [
        [
            account(options, devices, Path(sys.argv[1], f"{number}-{len(devices)}"))
            for devices in [("CPU:0",), ("CPU:0", "CPU:1")]
        ]
        for number, options in enumerate(TASKS)
    ]
    print(json.dumps(accounts))
