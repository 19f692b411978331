"""Only training sees a GPU."""

import io
import json
import os
import subprocess
import sys
from unittest import mock

import pytest

from tests import in_process
from textmill.workarounds import gpu_memory

VISIBLE = "CUDA_VISIBLE_DEVICES"

# TensorFlow is told of two GPUs, and the Trainer's work is a note of what its process is shown.
RUN = """
import json, logging, os, sys
from textmill.workarounds.slow_imports import import_tfx
from textmill.schemas import events
from textmill.schemas.errors import RejectedError

def train():
    events.note(json.dumps([os.getpid(), dict(os.environ)]))
    raise RejectedError("diverged")

if __name__ == "__main__":
    import_tfx()
    import tensorflow as tf
    from tensorflow.python.eager.context import context
    import textmill.pipeline.attempts
    from textmill.models import gpu_process
    from textmill.pipeline.config import load_settings

    assert not context()._initialized, "an import has run an op, so it is too late to hide a GPU"
    tf.config.list_physical_devices("CPU")
    gpus = [tf.config.PhysicalDevice(f"/physical_device:GPU:{n}", "GPU") for n in (0, 1)]
    context()._physical_devices += gpus
    context()._visible_device_list += gpus
    tf.config.experimental.get_device_details = lambda gpu: {"compute_capability": (8, 0)}
    gpu_process.reserve_gpus()
    assert tf.config.get_visible_devices("GPU") == []
    assert os.environ["CUDA_VISIBLE_DEVICES"] == "-1"

    wanted = [{"training.device": "cpu"}, {"task": "classify"}, {}]
    counts = [gpu_process.hidden_gpus(load_settings(None, None, one)) for one in wanted]
    assert counts == [0, 0, 1]
    events.LOGGER.addHandler(logging.StreamHandler(sys.stdout))
    try:
        gpu_process.call_on_gpus(1, train)
    except RejectedError as error:
        print(os.getpid(), error)
"""


@pytest.mark.runs
def test_training_alone_gets_the_gpu_and_is_heard_from(tmp_path):
    (tmp_path / "run.py").write_text(RUN)
    command, variables = [sys.executable, tmp_path / "run.py"], os.environ | {VISIBLE: "5,3"}
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    note, ending = done.stdout.splitlines()
    trainer, shown = json.loads(json.loads(note)["text"])
    assert (shown[VISIBLE], shown["TF_FORCE_GPU_ALLOW_GROWTH"]) == ("5", "true")
    assert ending.endswith(" diverged") and int(ending.split()[0]) != trainer


def test_the_command_hides_gpus_from_all_but_the_worker_of_a_run(monkeypatch):
    from textmill import cli

    monkeypatch.setattr(gpu_memory, "_given", {})
    monkeypatch.setenv(VISIBLE, "2")
    for name in ("gc", "collect_seldom", "app"):
        monkeypatch.setattr(cli, name, mock.Mock())
    monkeypatch.setattr(sys, "stdout", io.StringIO())
    with pytest.raises(SystemExit):
        cli.main()
    assert (os.environ[VISIBLE], gpu_memory.environment_with_gpus()[VISIBLE]) == ("-1", "2")


@pytest.mark.runs
def test_the_trainer_hands_its_work_to_that_process(critic, tmp_path, monkeypatch):
    monkeypatch.setattr("textmill.components.trainer.hidden_gpus", lambda settings: 1)
    monkeypatch.setattr("textmill.components.trainer.fit", None)  # in this process alone
    heard = []
    summary = in_process.run(critic.corpus, tmp_path, task="classify", on_event=heard.append)
    assert summary.metrics == critic.summary["metrics"]
    assert any(event.kind == "note" and event.text.startswith("Training") for event in heard)
