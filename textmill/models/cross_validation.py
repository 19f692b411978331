"""Scores every training record by a network that trained on the other folds."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from textmill.models.dataset import Dataset, Subset
from textmill.models.device import training_policy
from textmill.models.network import HeldOut, TrainingData, network_class
from textmill.models.training import TrainingLoop
from textmill.schemas.settings import Settings


def in_fold(keys: np.ndarray, fold: int, folds: int, wanted: bool) -> np.ndarray:
    """By key, so that a record keeps its fold from night to night, among its near-copies."""
    return (keys % folds == fold) == wanted


def folds_of(dataset: Dataset, folds: int) -> Iterator[tuple[int, Dataset, Dataset]]:
    """Each fold's number, its own records and the others, if it has some of both."""
    for fold in range(folds):
        own, others = (
            Subset(dataset, partial(in_fold, fold=fold, folds=folds, wanted=wanted))
            for wanted in (True, False)
        )
        if all(any(some.blocks()) for some in (own, others)):
            yield fold, own, others


def cross_validate(settings: Settings, data: TrainingData, folds: int, checkpoints: str) -> HeldOut:
    kind, policy = network_class(settings), training_policy(settings)
    architecture, schedule = kind.size(settings, data, policy)
    parts = []
    for fold, own, others in folds_of(data.dataset, folds):
        with policy.strategy().scope():
            network = kind(settings, architecture, schedule, policy, data)
        targets = sum(map(network.count_targets, others.blocks()))
        path, stage = f"{checkpoints}/fold-{fold}", (fold, folds + 1)
        TrainingLoop(network, schedule, others.blocks, targets, None, path, stage=stage).run()
        parts += [scored for block in own.blocks() if (scored := network.score(block, schedule))]
    return HeldOut.joined(parts)
