"""The training loop, the same for every network."""

import math
import time
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
import tensorflow as tf

from textmill.models.checkpoint import Checkpoint, Position
from textmill.models.curves import CurveWriter
from textmill.models.dataset import Block
from textmill.models.network import Batch, Network
from textmill.models.step import Step
from textmill.schemas import events
from textmill.schemas.card import CurvePoint, Schedule
from textmill.schemas.errors import RejectedError

_WARM_UP_STEPS = 30
_MOST_STEPS_UNVALIDATED = 2_000
_POINTS_OF_ONE_EPOCH = 5
_PROGRESS_INTERVAL = 0.25  # seconds


class TrainingLoop:
    def __init__(
        self,
        network: Network,
        schedule: Schedule,
        blocks: Callable[[int], Iterator[Block]],
        epoch_targets: int,
        validation: Block | None,
        checkpoint_path: str,
        keep_best: bool = True,
        stage: tuple[int, int] = (0, 1),
    ) -> None:
        """`blocks(seed)` yields one epoch, which has about `epoch_targets` targets.

        `stage` is its place among the loops of this run, and their number. They share the time.
        """
        self._network = network
        self._schedule = schedule
        self._settings = network.settings.training
        self._stage, self._stages = stage
        self._most_seconds = 60 * (self._settings.max_minutes or math.inf) / self._stages
        self._blocks = blocks
        self._epoch_targets = max(epoch_targets, 1)
        self._validation = validation
        self._keep_best = keep_best
        step = Step(network, schedule)
        self._weights = step.weights
        self._best = [tf.Variable(weight.value()) for weight in self._weights]
        everything = [variable.value for variable in network.variables] + self._best
        self._checkpoint = Checkpoint(checkpoint_path, everything + step.variables)
        self._at = self._checkpoint.restore()
        known = network.batch_spec and [network.batch_spec, tf.TensorSpec([])]
        self._learn = tf.function(step, known, reduce_retracing=True, autograph=False)
        self._evaluate = tf.function(network.evaluate, reduce_retracing=True, autograph=False)

    def run(self, write: CurveWriter = lambda point, step: None) -> Position:
        """Train, leave the best weights in the network, and say how far it went."""
        at = self._at
        if at.steps:
            events.note(f"Resuming from the checkpoint at step {at.steps:,}.")
        started, reported = time.monotonic() - at.seconds, -math.inf
        while at.epoch < self._schedule.epochs and not self._should_stop():
            for batch in islice(self._epoch_batches(), at.batch, None):
                self._record(self._learn(batch, tf.constant(self._learning_rate())).numpy())
                at.seconds = time.monotonic() - started
                # A later stage's first steps, which wait for tracing, would foretell hours.
                settled = not self._stage or at.steps > _WARM_UP_STEPS
                if settled and at.seconds - reported > _PROGRESS_INTERVAL:
                    reported = at.seconds
                    self._report()
                if at.batch % _MOST_STEPS_UNVALIDATED == 0:
                    self._record_point(write)
                elif self._curve_needs_a_point():
                    self._record_point(write, validate=False)
                self._checkpoint.save_if_due(at)
                if self._should_stop():
                    break
            self._record_point(write)
            at.epoch, at.batch = at.epoch + 1, 0
        if at.best_loss is not None:
            for weight, best in zip(self._weights, self._best, strict=True):
                weight.assign(best)
        at.seconds = time.monotonic() - started
        return at

    def _epoch_batches(self) -> Iterator[Batch]:
        random = np.random.default_rng([self._settings.seed, self._at.epoch])
        for block in self._blocks(int(random.integers(1, 2**31))):
            yield from self._network.batches(block, self._schedule, random)

    def _share_done(self) -> float:
        at, settings = self._at, self._settings
        return max(
            at.targets / (self._epoch_targets * self._schedule.epochs),
            at.steps / (settings.max_steps or math.inf),
            at.seconds / self._most_seconds,
        )

    def _should_stop(self) -> bool:
        at, settings = self._at, self._settings
        return (
            at.steps >= (settings.max_steps or math.inf)
            or at.seconds >= self._most_seconds
            or at.validations_since_best >= settings.patience
        )

    def _learning_rate(self) -> float:
        if self._settings.schedule == "constant":
            return self._schedule.learning_rate
        done = self._share_done()
        rising = max((self._at.steps + 1) / _WARM_UP_STEPS, 10 * done)
        return self._schedule.learning_rate * max(0.01, min(1.0, rising, 2 * (1 - done)))

    def _record(self, totals: np.ndarray) -> None:
        at = self._at
        if not np.isfinite(totals).all():
            raise RejectedError(
                f"Training diverged: the loss was not a number at step {at.steps + 1:,}. "
                f"Set training.learning_rate below {self._schedule.learning_rate:g}."
            )
        at.sums = (at.sums + totals.astype(float)).tolist()
        at.steps, at.batch, at.targets = at.steps + 1, at.batch + 1, at.targets + float(totals[2])

    def _report(self) -> None:
        loss, _, targets = self._at.sums
        done = min(max(self._share_done(), 1e-9), 1)
        left = self._at.seconds * (self._stages - self._stage - done) / done
        done = (self._stage + done) / self._stages
        events.emit(events.Progress(done=done, loss=loss / max(targets, 1), seconds_left=left))

    def _curve_needs_a_point(self) -> bool:
        """A single epoch would otherwise draw as one dot."""
        due = (len(self._at.history) + 1) / _POINTS_OF_ONE_EPOCH
        return self._schedule.epochs == 1 and due <= self._share_done() < 1

    def _record_point(self, write: CurveWriter, validate: bool = True) -> None:
        at = self._at
        loss, correct, targets = at.sums
        if not targets:
            return
        point = CurvePoint(
            epoch=round(at.targets / self._epoch_targets, 3),
            loss=loss / targets,
            accuracy=correct / targets,
        )
        at.history.append(point)
        at.sums = [0, 0, 0]
        if validate and self._validation is not None:
            point.validation_loss, point.validation_accuracy = self._validate(self._validation)
        write(point, at.steps)
        if point.validation_loss is None or not self._keep_best:
            return
        at.validations_since_best += 1
        if point.validation_loss < (math.inf if at.best_loss is None else at.best_loss):
            at.best_loss, at.validations_since_best = point.validation_loss, 0
            for best, weight in zip(self._best, self._weights, strict=True):
                best.assign(weight)

    def _validate(self, validation: Block) -> tuple[float, float]:
        state, sums = self._network.fresh_state(self._schedule.batch_size), np.zeros(3)
        for batch in self._network.batches(validation, self._schedule, np.random.default_rng(0)):
            totals, state = self._evaluate(batch, state, training=False)
            sums += np.array(totals)
        loss, correct, targets = sums.tolist()
        return loss / max(targets, 1), correct / max(targets, 1)
