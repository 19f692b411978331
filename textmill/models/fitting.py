"""From Transform's tensors to an exported model: size a network, train it, write it out."""

import gc
from collections.abc import Callable
from typing import Any

import keras
import numpy as np

from textmill.models.cross_validation import cross_validate
from textmill.models.curves import curve_writer
from textmill.models.dataset import Dataset
from textmill.models.device import PORTABLE, training_policy
from textmill.models.export import Signatures, export
from textmill.models.network import HeldOut, TrainingData, network_class
from textmill.models.training import TrainingLoop
from textmill.models.warm_start import WarmStart
from textmill.schemas import events
from textmill.schemas.card import Training
from textmill.schemas.errors import RejectedError
from textmill.schemas.settings import Settings
from textmill.text.marks import RESERVED

SignatureMaker = Callable[[Any, TrainingData, HeldOut | None], Signatures]
"""From the trained network, its data, and its scores on held-out records."""


def fit(
    settings: Settings,
    data: TrainingData,
    validation: Dataset,
    signatures: SignatureMaker,
    start: WarmStart | str,
    checkpoint_path: str,
    export_path: str,
    tensorboard_path: str | None = None,
    folds: int = 0,
) -> tuple[Training, HeldOut | None]:
    """`start` is the served model to start from, or the reason to start from scratch.

    With `folds`, the held-out scores are those of cross-validation.
    """
    keras.utils.set_random_seed(settings.training.seed)
    kind, train = network_class(settings), data.dataset
    if not data.tokens:
        raise RejectedError(
            f"No word is in {settings.text.min_count} or more training records, so "
            "there is nothing to learn. Add text, or lower text.min_count."
        )
    outgrown = None
    if isinstance(start, WarmStart):
        if data.classes != start.served.classes:
            start = "the classes changed"
        elif outgrown := start.outgrown(data.tokens, data.targets):
            start = f"the corpus has outgrown {outgrown}"
    warm = start if isinstance(start, WarmStart) else None
    architecture, schedule = kind.size(settings, data)
    schedule, blocks = warm.plan(train, schedule) if warm else (schedule, train.blocks)
    if warm:
        architecture = warm.served.architecture
    policy = training_policy(settings)
    with policy.strategy().scope():
        network = kind(settings, architecture, schedule, policy, data)
    if warm:
        warm.copy_weights(network, data.tokens)

    parameters = sum(int(np.prod(weight.shape)) for weight in network.trainable_weights)
    reason = "text was only added" if warm else str(start)
    events.note(
        f"Training {parameters:,} parameters on the {policy.describe()} ({policy.dtype}), "
        f"{'from the served model' if warm else 'from scratch'}: {reason}."
    )
    scored = None
    if folds:
        events.note(f"Cross-validating in {folds} folds first, since no record is held out.")
        scored = cross_validate(settings, data, folds, checkpoint_path)
    sample = validation.sample(kind.validation_ids)
    held_out = sample and network.usable(sample)
    epoch_targets = sum(network.count_targets(block) for block in blocks(0))
    # A warm start's last weights know the new text best, which old validation text cannot show.
    reached = TrainingLoop(
        network,
        schedule,
        blocks,
        epoch_targets,
        held_out,
        checkpoint_path,
        keep_best=not warm,
        stage=(folds, folds + 1),
    ).run(curve_writer(tensorboard_path))

    gc.collect()  # the optimizer's moments hang in reference cycles, and the export needs room
    served = network
    if policy != PORTABLE:
        served = kind(settings, architecture, schedule, PORTABLE, data)
        served.set_weights(network.get_weights())
    if held_out:
        scored = served.score(held_out, schedule)
    export(served, data, signatures(served, data, scored), export_path)
    training = Training(
        architecture=architecture,
        schedule=schedule,
        device=policy.describe(),
        vocabulary_size=RESERVED + len(data.tokens),
        parameters=parameters,
        weights=list(network.named_weights()),
        classes=data.classes,
        class_records=data.counts.tolist() if data.classes else [],
        epoch_targets=epoch_targets,
        targets_at_cold_start=(
            warm.served.targets_at_cold_start
            if warm and not warm.cold_start_rejected
            else data.targets
        ),
        warm_start=bool(warm),
        start_reason=reason,
        outgrown=bool(outgrown),
        steps=reached.steps,
        seconds=reached.seconds,
        targets_per_second=reached.targets / max(reached.seconds, 1e-9),
        history=reached.history,
    )
    return training, scored
