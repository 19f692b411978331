"""What can be known of a task and its networks without loading TensorFlow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textmill.schemas.metrics import Metric, describe_metrics


@dataclass(frozen=True)
class NetworkSpec:
    path: str
    """Of its subclass of `models.network.Network`."""
    reads: str = "tokens"
    """Networks that read the same thing share Transform's cached output."""
    feature_settings: tuple[str, ...] = ()
    """The `model` settings that change what it reads."""
    bidirectional: "NetworkSpec | None" = None
    """What `model.bidirectional` turns it into, where that is allowed."""
    with_encoder: "NetworkSpec | None" = None
    """What `model.encoder` turns it into, likewise."""
    learner: str = "textmill.models.descent:descend"
    """The function that trains it."""
    needs_max_tokens: bool = False
    uses_gpu: bool = True
    portable: bool = False
    """Whether its task can make a function of numbers of it, in LiteRT's built-in ops."""


@dataclass(frozen=True)
class TaskSpec:
    path: str
    """Of its subclass of `tasks.task.Task`."""
    noun: str
    """What one of its models is called."""
    labelled: bool
    """Whether each record has a label. If not, a long record is cut into passages."""
    networks: Mapping[str, NetworkSpec]
    """The first is the default."""
    actions: tuple[str, ...]
    """The methods of a loaded model that its signatures can answer."""
    example: str
    """A command to try a new model with."""
    metrics: tuple[Metric, ...]
    """In the report's order. `evaluate` gives its difference in the first."""
    summary: Mapping[str, tuple[Metric, ...]]
    """The rows that a run prints. Other commands print the first."""
    gated: tuple[Metric, ...]
    """What the gate compares with the served model. It checks the first in each slice too."""
    trivial_model: str
    """Completes "The candidate beats"."""
    several_labels: bool = False
    """Whether a record's label is a set, as `corpus.labels` writes one."""
    cross_validates: bool = False
    """Whether a small corpus is scored out of fold, so that all of it can be trained on."""
    lowercase: bool = False
    longest_text: int | None = None
    """The characters that one row of a request may have."""
    template: Path | None = None
    """Its sections of the report, as a template that extends `scores.html`."""
    template_values: Callable[[Mapping[str, Any]], dict[str, Any]] = lambda metrics: {}

    def describe(self, metrics: Mapping[str, Any]) -> str:
        return describe_metrics(next(iter(self.summary.values())), metrics)
