"""Scores every training record by a network that trained on the other folds."""

from functools import partial

import numpy as np

from textmill.models.dataset import Subset
from textmill.models.device import training_policy
from textmill.models.network import HeldOut, TrainingData, network_class
from textmill.models.training import TrainingLoop
from textmill.schemas.settings import Settings


def in_fold(keys: np.ndarray, fold: int, folds: int, wanted: bool) -> np.ndarray:
    """By key, so that a record keeps its fold from night to night, among its near-copies."""
    return (keys % folds == fold) == wanted


def cross_validate(settings: Settings, data: TrainingData, folds: int, checkpoints: str) -> HeldOut:
    kind, policy = network_class(settings), training_policy(settings)
    architecture, schedule = kind.size(settings, data, policy)
    parts = []
    for fold in range(folds):
        own, others = (
            Subset(data.dataset, partial(in_fold, fold=fold, folds=folds, wanted=wanted))
            for wanted in (True, False)
        )
        if not all(any(some.blocks()) for some in (own, others)):
            continue
        with policy.strategy().scope():
            network = kind(settings, architecture, schedule, policy, data)
        targets = sum(map(network.count_targets, others.blocks()))
        path, stage = f"{checkpoints}/fold-{fold}", (fold, folds + 1)
        TrainingLoop(network, schedule, others.blocks, targets, None, path, stage=stage).run()
        parts += [scored for block in own.blocks() if (scored := network.score(block, schedule))]
    return HeldOut.joined(parts)
