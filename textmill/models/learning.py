"""What a learner is given, and what it returns. A network's spec names its learner."""

from dataclasses import dataclass
from typing import NamedTuple

from textmill.models.checkpoint import Position
from textmill.models.network import HeldOut, Network, TrainingData
from textmill.models.warm_start import WarmStart
from textmill.schemas import events
from textmill.schemas.card import Schedule
from textmill.schemas.settings import Settings


@dataclass(frozen=True)
class Plan:
    settings: Settings
    data: TrainingData
    warm: WarmStart | None
    start_reason: str
    folds: int
    checkpoint_path: str
    tensorboard_path: str | None

    def announce(self, network: Network) -> None:
        policy, start = network.policy, "the served model" if self.warm else "scratch"
        events.note(
            f"Training {network.parameters:,} parameters on the {policy.describe()} "
            f"({policy.dtype}), from {start}: {self.start_reason}."
        )
        if self.folds:
            events.note(
                f"Cross-validating in {self.folds} folds first, since no record is held out."
            )


class Learned(NamedTuple):
    network: Network
    """Built for the CPU, to be exported."""
    schedule: Schedule
    device: str
    epoch_targets: int
    reached: Position
    held_out: HeldOut | None
    """The scores of the validation split or, with folds, of cross-validation."""
