"""A change that leaves the maths alone leaves these alone. One that doesn't must pin them anew."""

import json
from pathlib import Path

import keras
import pytest

from tests.models import tiny
from textmill.models.training import TrainingLoop
from textmill.pipeline.config import load_settings

# Three epochs' training losses, then the last validation loss.
PINNED = json.loads(Path(__file__).with_name("pinned_losses.json").read_bytes())


@pytest.mark.parametrize("pinned", PINNED.values(), ids=PINNED)
def test_seeded_training_gives_the_pinned_losses(pinned, tmp_path):
    keras.utils.set_random_seed(0)
    settings = load_settings(None, None, pinned["settings"] | {"training.epochs": 3})
    data, validation = tiny.survey(settings), tiny.corpus(settings)
    network, schedule = tiny.sized(settings, data)
    blocks = data.dataset.blocks
    loop = TrainingLoop(network, schedule, blocks, data.targets, validation, str(tmp_path))
    history = loop.run().history
    losses = [*(point.loss for point in history), history[-1].validation_loss]
    assert losses == pytest.approx(pinned["losses"], abs=2e-5)
