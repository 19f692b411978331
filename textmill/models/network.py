"""What a network must provide, from the features that it reads to its loss."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, NamedTuple, Self

import keras
import numpy as np
import tensorflow as tf

from textmill.models.dataset import Block, Dataset, InMemory
from textmill.models.device import PORTABLE, DevicePolicy
from textmill.models.encodings import Encodings
from textmill.models.lstm import FastLSTM
from textmill.schemas import features
from textmill.schemas.card import Architecture, Schedule, Training
from textmill.schemas.settings import Settings
from textmill.text.marks import UNKNOWN
from textmill.text.ngram_counts import NgramCounts
from textmill.text.vocabulary import Vocabulary

Batch = dict[str, Any]
State = list[tf.Tensor]
TokenIds = Callable[[tf.Tensor], tf.RaggedTensor]  # texts to the ids of their tokens

_RECURRENT_LAYERS = {"lstm": FastLSTM, "gru": keras.layers.GRU}


class Totals(NamedTuple):
    """Sums over a batch's targets."""

    loss: tf.Tensor
    correct: tf.Tensor
    targets: tf.Tensor


def cross_entropy(logits: tf.Tensor, answers: tf.Tensor, weights: tf.Tensor) -> Totals:
    """logits: [targets, choices]; answers and weights: [targets]."""
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(answers, logits)
    correct = tf.gather(logits, answers, batch_dims=1) >= tf.reduce_max(logits, axis=1)
    return Totals(
        loss=tf.reduce_sum(losses * weights),
        correct=tf.reduce_sum(tf.cast(correct, tf.float32) * weights),
        targets=tf.reduce_sum(weights),
    )


@dataclass(frozen=True)
class TrainingData:
    """The training split, and what one pass over it found."""

    dataset: Dataset
    vocabulary: Vocabulary
    tokens: list
    """What each row of the network's tables stands for, after the reserved ones."""
    targets: int
    classes: list[str] = field(default_factory=list)
    counts: np.ndarray = field(default_factory=lambda: np.zeros(0))
    """How often each id, or each class, is a target."""
    encodings: Encodings = field(default_factory=Encodings)
    ngrams: NgramCounts | None = None
    validation: Dataset = field(default_factory=InMemory)
    listed: Sequence[str] = ()
    """Words to fall back on, the likeliest first."""


class HeldOut(NamedTuple):
    """A network's scores on records that it did not train on."""

    keys: np.ndarray
    answers: np.ndarray
    scores: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["HeldOut"]) -> "HeldOut":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def network_class(settings: Settings) -> type["Network"]:
    return resolve_name(settings.network_spec.path)


class Network(keras.Layer):
    block_ids = 4_000_000
    """Ids in memory at once."""
    validation_ids = 4_000_000
    """The size of the sample that training is validated on."""
    batch_spec: dict[str, tf.TensorSpec] | None = None
    """Given, the step is traced once. Without it, for each shape until the sizes are learned."""
    raw_features: tuple[str, ...] = (features.KEY, features.LABEL)
    """What Transform passes on as it is."""
    libraries: tuple[str, ...] = ()
    """Modules whose ops its graph holds, beside TensorFlow's own."""

    @classmethod
    def features(
        cls, texts: tf.Tensor, settings: Settings, token_ids: TokenIds
    ) -> dict[str, tf.RaggedTensor]:
        """What Transform makes of each record. `features.IDS` must be among them."""
        raise NotImplementedError

    @classmethod
    def survey(cls, settings: Settings, vocabulary: Vocabulary, train: Dataset) -> TrainingData:
        raise NotImplementedError

    @classmethod
    def can_start_from(cls, served: Training) -> bool:
        """Given that its settings are the same."""
        return True

    @classmethod
    def defaults(cls, settings: Settings, data: TrainingData) -> dict[str, Any]:
        """Every field of `Architecture` and `Schedule`, for a corpus of this size."""
        raise NotImplementedError

    @classmethod
    def gpu_defaults(cls, settings: Settings, data: TrainingData) -> dict[str, Any]:
        """Those of the defaults that a GPU changes."""
        return {}

    @classmethod
    def size(
        cls, settings: Settings, data: TrainingData, policy: DevicePolicy = PORTABLE
    ) -> tuple[Architecture, Schedule]:
        chosen = cls.defaults(settings, data)
        if policy.cudnn:
            chosen |= cls.gpu_defaults(settings, data)
        for section in (settings.model, settings.training):
            chosen |= section.model_dump(exclude_none=True)
        return Architecture.model_validate(chosen), Schedule.model_validate(chosen)

    def __init__(
        self,
        settings: Settings,
        architecture: Architecture,
        schedule: Schedule,
        policy: DevicePolicy,
        data: TrainingData,
    ) -> None:
        super().__init__(dtype=policy.dtype, name="network")
        self.policy = policy
        self.strategy = tf.distribute.get_strategy()  # the one in whose scope it is built
        self.settings = settings
        self.architecture = architecture
        self.dropout = keras.layers.Dropout(architecture.dropout, dtype=policy.dtype)
        self.build_weights(data, schedule)
        self.built = True

    def build_weights(self, data: TrainingData, schedule: Schedule) -> None:
        """Each weight and layer needs a name of its own, by which a warm start finds it."""
        raise NotImplementedError

    @property
    def parameters(self) -> int:
        return sum(int(np.prod(weight.shape)) for weight in self.trainable_weights)

    def modules(self) -> dict[str, tf.Module]:
        """What its graph uses that is no Keras weight."""
        return {}

    def named_weights(self) -> dict[str, keras.Variable]:
        return {weight.path: weight for weight in self.trainable_weights}

    def carry_over(self, stored: Mapping[str, np.ndarray], rows: np.ndarray) -> None:
        """Take an earlier model's weights. `rows` has each id's row there, or -1 for a new word."""
        is_new, tables = rows < 0, {table.path for table in self.tables().values()}
        for name, weight in self.named_weights().items():
            if name not in stored:  # that model had no such part
                continue
            values = stored[name]
            if name in tables:
                # Until today a new word was the unknown word. It starts there, but rarer.
                values = values[np.where(is_new, UNKNOWN, rows)]
                if values.ndim == 1:
                    fresh = weight.numpy()
                    values[is_new] += fresh[is_new] - fresh[UNKNOWN]
            weight.assign(values)

    def pruned(
        self, data: TrainingData, schedule: Schedule, share: float
    ) -> tuple["Network", TrainingData]:
        """With about that share of its tables' rows. Only a portable network needs it."""
        raise NotImplementedError

    def with_rows(self, rows: np.ndarray, data: TrainingData, schedule: Schedule) -> Self:
        """A copy for `data`, whose ids had these rows here."""
        copy = type(self)(self.settings, self.architecture, schedule, self.policy, data)
        copy.carry_over({name: one.numpy() for name, one in self.named_weights().items()}, rows)
        return copy

    def add_table(self, name: str, shape: tuple[int, ...], spread: float) -> keras.Variable:
        """A weight with a row for each token, of which a step reads and updates only a few."""
        initializer = keras.initializers.RandomUniform(-spread, spread)
        return self.add_weight(shape, initializer, name=name, autocast=False)

    def rows(self, table: keras.Variable, ids: tf.Tensor, training: bool = False) -> tf.Tensor:
        # Once a variable itself has been gathered from, each read of the whole of it is a copy.
        source = table.value if training else tf.convert_to_tensor(table.value)
        return tf.cast(tf.gather(source, ids), self.compute_dtype)

    def dense(self, name: str, inputs: int, outputs: int, **options: Any) -> keras.layers.Dense:
        layer = keras.layers.Dense(outputs, name=name, dtype=self.dtype_policy, **options)
        layer.build((None, inputs))
        return layer

    def recurrent(self, name: str, inputs: int, width: int, **options: Any) -> keras.layers.RNN:
        kind = _RECURRENT_LAYERS[self.settings.network]
        # Keras's defaults meet cuDNN's conditions.
        use_cudnn = "auto" if self.policy.cudnn else False
        layer = kind(width, name=name, use_cudnn=use_cudnn, dtype=self.dtype_policy, **options)
        layer.build((None, None, inputs))
        return layer

    def tables(self) -> dict[str, keras.Variable]:
        """The weights that have a row for each token."""
        raise NotImplementedError

    def batches(
        self, block: Block, schedule: Schedule, random: np.random.Generator
    ) -> Iterator[Batch]:
        raise NotImplementedError

    def usable(self, block: Block) -> Block | None:
        """The held-out records that it can be scored on."""
        return block

    def score(self, block: Block, schedule: Schedule) -> HeldOut | None:
        """For a network whose task calibrates or cross-validates it."""
        return None

    def count_targets(self, block: Block) -> int:
        raise NotImplementedError

    def batch_targets(self, batch: Batch) -> tf.Tensor:
        raise NotImplementedError

    def take_rows(self, batch: Batch, rows: slice) -> Batch:
        return {name: values[rows] for name, values in batch.items()}

    def fresh_state(self, rows: int | tf.Tensor) -> State:
        """What carries from one training batch to the next."""
        return []

    def evaluate(self, batch: Batch, state: State, training: bool) -> tuple[Totals, State]:
        """The batch's loss, and the state for the next."""
        raise NotImplementedError
