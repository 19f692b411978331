"""From Transform's tensors to an exported model: size a network, train it, write it out."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, NamedTuple

import keras

from textmill.models.export import Signatures, export
from textmill.models.learning import Plan
from textmill.models.network import HeldOut, Network, TrainingData, network_class
from textmill.models.warm_start import WarmStart
from textmill.schemas.card import Training
from textmill.schemas.errors import RejectedError
from textmill.schemas.settings import Settings
from textmill.text.marks import RESERVED

SignatureMaker = Callable[[Any, TrainingData, HeldOut | None], Signatures]
"""From the trained network, its data, and its scores on held-out records."""


class Fitted(NamedTuple):
    training: Training
    held_out: HeldOut | None
    network: Network


def fit(
    settings: Settings,
    data: TrainingData,
    signatures: SignatureMaker,
    start: WarmStart | str,
    checkpoint_path: str,
    export_path: str,
    tensorboard_path: str | None = None,
    folds: int = 0,
) -> Fitted:
    """`start` is the served model to start from, or the reason to start from scratch.

    With `folds`, the held-out scores are those of cross-validation.
    """
    keras.utils.set_random_seed(settings.training.seed)
    if not data.tokens:
        raise RejectedError(
            f"No word is in {settings.text.min_count} or more training records, so "
            "there is nothing to learn. Add text, or lower text.min_count."
        )
    outgrown = None
    if isinstance(start, WarmStart):
        if data.classes != start.served.classes:
            start = "the classes changed"
        elif not network_class(settings).can_start_from(start.served):
            start = "the served model is of an earlier kind"
        elif outgrown := start.outgrown(data.tokens, data.targets):
            start = f"the corpus has outgrown {outgrown}"
    warm = start if isinstance(start, WarmStart) else None
    reason = "text was only added" if warm else str(start)
    plan = Plan(settings, data, warm, reason, folds, checkpoint_path, tensorboard_path)
    learn = resolve_name(settings.network_spec.learner)
    network, schedule, device, epoch_targets, reached, scored = learn(plan)
    export(network, data, signatures(network, data, scored), export_path)
    training = Training(
        architecture=network.architecture,
        schedule=schedule,
        device=device,
        vocabulary_size=RESERVED + len(data.tokens),
        parameters=network.parameters,
        libraries=list(network.libraries),
        targets=data.targets,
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
    return Fitted(training, scored, network)
