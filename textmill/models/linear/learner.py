"""The learner of the linear networks."""

import math
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.sparse import csc_array, csr_array, vstack

from textmill.models.checkpoint import Position
from textmill.models.cross_validation import folds_of, in_fold
from textmill.models.dataset import Block, Dataset, InMemory
from textmill.models.device import PORTABLE
from textmill.models.learning import Learned, Plan
from textmill.models.linear.search import Trial, choose
from textmill.models.linear.svm import Problem, Regularization
from textmill.models.network import HeldOut, TrainingData, network_class
from textmill.models.networks.ngrams import NgramClassifier, block_of, class_names
from textmill.schemas import events
from textmill.schemas.card import Training
from textmill.schemas.settings import Settings
from textmill.text.vocabulary import Vocabulary

_PROGRESS_INTERVAL = 0.25  # seconds
_SEARCHED_IDS, _SEARCHED_OF_A_CLASS = 3_000_000, 2_500  # more records choose no better


def solve(plan: Plan) -> Learned:
    """The solution is the same from any start, so a warm one only spares the search."""
    started, settings, data = time.monotonic(), plan.settings, plan.data
    solver = Solver(settings, data)
    network, schedule = solver.network, solver.schedule
    plan.announce(network)
    sample = plan.data.validation.sample(network.validation_ids)
    validation = sample and network.usable(sample)
    if plan.warm:
        regularization = _regularization_of(plan.warm.served)
    else:
        regularization = solver.search(plan.folds, validation)
    held_out = solver.cross_validate(plan.folds, regularization, 1) if plan.folds else None
    weights, bias = solver.solve(data.dataset, regularization, (plan.folds, plan.folds + 1))
    if validation:
        held_out = solver.score(validation, weights, bias)
    network.take_solution(weights, bias)
    reached = Position(
        steps=solver.solved, targets=data.targets, seconds=time.monotonic() - started
    )
    schedule = schedule.model_copy(update=regularization._asdict())
    return Learned(network, schedule, PORTABLE.describe(), data.targets, reached, held_out)


def score_out_of_fold(
    texts: list[str],
    labels: list[str],
    keys: np.ndarray,
    folds: int,
    settings: Settings,
    served: Training,
    ledger: Path,
) -> tuple[TrainingData, HeldOut]:
    """For records in memory, with the regularisation and the encodings of a served model."""
    records = InMemory(block_of(texts, labels, keys.tolist(), settings))
    data = network_class(settings).survey(settings, Vocabulary([], settings.tokenizer), records)
    data.encodings.load(ledger)
    return data, Solver(settings, data).cross_validate(folds, _regularization_of(served))


def _regularization_of(served: Training) -> Regularization:
    return Regularization(
        **served.schedule.model_dump(include={*Regularization._fields}, exclude_none=True)
    )


def _sample(block: Block, classes: int) -> Block:
    """Records lie in the order of their hashes, so the first are a random sample."""
    enough = int(np.searchsorted(np.cumsum(block.counts), _SEARCHED_IDS))
    rows = max(enough, _SEARCHED_OF_A_CLASS * classes)
    return block.take(np.arange(rows)) if rows < len(block.counts) else block


class Solver:
    def __init__(self, settings: Settings, data: TrainingData) -> None:
        kind = network_class(settings)
        assert issubclass(kind, NgramClassifier)
        architecture, self.schedule = kind.size(settings, data)
        self.network = kind(settings, architecture, self.schedule, PORTABLE, data)
        self.solved = 0
        self._settings, self._data = settings.training, data
        self._names = [*map(self._rows, class_names(data.classes, settings))]
        self._started = self._reported = 0.0

    def search(self, folds: int, validation: Block | None) -> Regularization:
        """On the first block of a corpus that has several."""
        deadline = time.monotonic() + 30 * (self._settings.max_minutes or math.inf)  # half of it
        block = next(self._data.dataset.blocks())
        pairs = [(_sample(block, len(self._data.classes)), validation)] if validation else []
        for fold in range(folds):
            own = in_fold(block.keys, fold, folds, wanted=True)
            if own.any() and not own.all():
                pairs.append((block.take(np.flatnonzero(~own)), block.take(np.flatnonzero(own))))
        trials = [Trial(self._problem(train), *self._rows(held)) for train, held in pairs]
        return choose(trials, self._settings.cost, lambda: time.monotonic() > deadline)

    def cross_validate(self, folds: int, regularization: Regularization, more: int = 0) -> HeldOut:
        """`more` solutions are still to come, which the progress allows for."""
        parts = []
        for fold, own, others in folds_of(self._data.dataset, folds):
            solution = self.solve(others, regularization, (fold, folds + more))
            parts += [self.score(block, *solution) for block in own.blocks()]
        return HeldOut.joined(parts)

    def solve(
        self, train: Dataset, regularization: Regularization, stage: tuple[int, int]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The mean of the blocks' solutions, so that memory is level on any corpus."""
        outputs, weights = self.network.outputs, np.zeros(0)
        bias, done = np.zeros(outputs, np.float32), 0.0
        self._started = self._started or time.monotonic()
        for block, share in _with_shares(train):
            problem = self._problem(block)
            if not weights.size:
                weights = np.zeros((problem.features.shape[1], outputs), np.float32)
            for output in range(outputs):
                own_weights, own_bias = problem.solve(output, regularization)
                weights[:, output] += share * own_weights
                bias[output] += share * own_bias
                self.solved, done = self.solved + 1, done + share / outputs
                self._report((stage[0] + done) / stage[1])
        return weights, bias

    def score(self, block: Block, weights: np.ndarray, bias: np.ndarray) -> HeldOut:
        scores = self.network.matrix(block).astype(np.float32) @ weights + bias
        logits = self.network.as_logits(scores).numpy()
        return HeldOut(block.keys, self.network.answers(block), logits)

    def _rows(self, block: Block) -> tuple[csr_array, csc_array]:
        truth = self.network.truth(block)[:, -self.network.outputs :]
        return self.network.matrix(block), truth.tocsc()

    def _problem(self, block: Block) -> Problem:
        features, truth = zip(self._rows(block), *self._names, strict=True)
        ngrams, seed = self.network.ngram_rows, self._settings.seed
        return Problem(vstack(features, "csr"), vstack(truth, "csc"), ngrams, seed)

    def _report(self, done: float) -> None:
        if (now := time.monotonic()) - self._reported > _PROGRESS_INTERVAL:
            self._reported, left = now, (now - self._started) * max(1 - done, 0) / done
            events.emit(events.Progress(done=min(done, 1), seconds_left=left))


def _with_shares(train: Dataset) -> Iterator[tuple[Block, float]]:
    records = sum(len(block.keys) for block in train.blocks())
    return ((block, len(block.keys) / records) for block in train.blocks())
