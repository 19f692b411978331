"""Starts training from the served model, and spends it on the text that is new."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from textmill.models.dataset import Block, Dataset
from textmill.models.network import Network
from textmill.runtime.loading import load_shared
from textmill.schemas.card import Schedule, Training
from textmill.text.marks import RESERVED

_MOST_GROWTH = 1.5  # since the last cold start
_MOST_WORDS_LOST = 0.05
_BUDGET = 0.2  # of a cold start's work
_LEAST_REPLAY = 0.03  # of the old records
_RATE = 0.45  # of a cold start's learning rate


class WarmStart:
    def __init__(
        self,
        path: str,
        served: Training,
        trained_keys: np.ndarray,
        cold_start_rejected: bool = False,
    ) -> None:
        self.served, self.cold_start_rejected = served, cold_start_rejected
        self._model = load_shared(path, served.libraries)
        self._tokens = self._model.tokens.numpy().tolist()
        self._trained_keys = trained_keys

    def outgrown(self, tokens: list, targets: int) -> str | None:
        """What of the served model has become too small for today's corpus."""
        if self.cold_start_rejected:  # or every night would start cold and be rejected
            return None
        if targets > _MOST_GROWTH * self.served.targets_at_cold_start:
            return "the model"
        if len(set(self._tokens) - set(tokens)) > _MOST_WORDS_LOST * len(self._tokens):
            return "the vocabulary"
        return None

    def copy_weights(self, network: Network, tokens: list) -> None:
        """Each old word keeps its own rows, whatever its id is now."""
        old_ids = {token: RESERVED + rank for rank, token in enumerate(self._tokens)}
        rows = np.array([*range(RESERVED), *(old_ids.get(token, -1) for token in tokens)])
        stored = zip(self.served.weights, self._model.weights, strict=True)
        network.carry_over({name: weight.numpy() for name, weight in stored}, rows)

    def plan(
        self, train: Dataset, cold: Schedule
    ) -> tuple[Schedule, Callable[[int], Iterator[Block]]]:
        """One epoch: the new records several times over, among as many old ones as fit.

        With fewer old ones, each night leans towards its own text and quality drifts down.
        """
        copies = math.ceil(cold.epochs / 2)

        def blocks(seed: int) -> Iterator[Block]:
            random = np.random.default_rng(seed)
            for block in train.blocks(seed):
                is_old = np.isin(block.keys, self._trained_keys)
                new, old = np.flatnonzero(~is_old), random.permutation(np.flatnonzero(is_old))
                room = _BUDGET * cold.epochs * len(is_old) - copies * len(new)
                replayed = max(_LEAST_REPLAY * len(old), room)
                yield block.take(np.concatenate([np.tile(new, copies), old[: math.ceil(replayed)]]))

        changes = {"epochs": 1, "learning_rate": cold.learning_rate * _RATE}
        return cold.model_copy(update=changes), blocks
