"""From Transform's tensors to an exported model: size a network, train it, write it out."""

import gc

import keras
import numpy as np

from textmill.models import classifiers
from textmill.models.calibration import calibrate
from textmill.models.curves import curve_writer
from textmill.models.dataset import Block, Dataset
from textmill.models.device import PORTABLE, Engine, training_engine
from textmill.models.export import Signatures, classifier_signatures, export, next_word_signatures
from textmill.models.network import Network
from textmill.models.next_word import ForwardNetwork, PrefixNetwork
from textmill.models.ngram_classifier import NgramClassifier, common_buckets
from textmill.models.sizing import fit_to_corpus
from textmill.models.training import TrainingLoop
from textmill.models.warm_start import WarmStart
from textmill.schemas import events
from textmill.schemas.card import Architecture, Schedule, Training
from textmill.schemas.errors import RejectedError
from textmill.schemas.settings import Settings
from textmill.text.marks import RESERVED, UNKNOWN
from textmill.text.vocabulary import Vocabulary

_CLASSIFIERS = {
    "lstm": classifiers.RecurrentClassifier,
    "gru": classifiers.RecurrentClassifier,
    "pooling": classifiers.PoolingClassifier,
    "flatten": classifiers.FlattenClassifier,
}


class NextWordTask:
    validation_ids = 20_000  # enough to rank weights, and the full softmax is slow

    def __init__(self, settings: Settings, vocabulary: Vocabulary, train: Dataset) -> None:
        self._settings, self._vocabulary = settings, vocabulary
        counts = np.zeros(len(vocabulary))
        for block in train.blocks():
            counts += np.bincount(block.ids, minlength=len(counts))
        self.targets = int(counts.sum())
        self.classes: list[str] = []
        self.tokens: list = [token.encode() for token in vocabulary.tokens]
        # Unseen words are about as likely as those seen once (Good and Turing).
        counts[UNKNOWN] += max(1, np.sum(counts[RESERVED:] == 1))
        self._counts = counts

    def network(self, architecture: Architecture, schedule: Schedule, engine: Engine) -> Network:
        kind = PrefixNetwork if self._settings.model.bidirectional else ForwardNetwork
        return kind(self._settings, architecture, engine, self._counts, schedule.softmax_samples)

    def signatures(
        self, network: Network, schedule: Schedule, validation: Block | None
    ) -> Signatures:
        return next_word_signatures(network, self._vocabulary, self._counts)


class ClassifyTask:
    validation_ids = 4_000_000

    def __init__(self, settings: Settings, vocabulary: Vocabulary, train: Dataset) -> None:
        self._settings, self._vocabulary, self._train = settings, vocabulary, train
        self.targets = 0
        labels: set[bytes] = set()
        for block in train.blocks():
            self.targets += len(block.labels)
            labels.update(block.labels)
        self.classes = sorted(label.decode() for label in labels)
        self.tokens: list = [token.encode() for token in vocabulary.tokens]
        if settings.network == "ngrams":
            self._buckets = common_buckets(train, len(self.classes), settings.text.min_count)
            self.tokens = self._buckets.tolist()

    def network(self, architecture: Architecture, schedule: Schedule, engine: Engine) -> Network:
        common = self._settings, architecture, engine, self.classes
        if self._settings.network != "ngrams":
            return _CLASSIFIERS[self._settings.network](*common, len(self._vocabulary))
        network = NgramClassifier(*common, self._buckets)
        network.count_ratios(self._train)
        return network

    def signatures(
        self, network: Network, schedule: Schedule, validation: Block | None
    ) -> Signatures:
        sharpness = calibrate(network, validation, schedule) if validation else 1.0
        return classifier_signatures(network, self._vocabulary, sharpness)


def fit(
    settings: Settings,
    vocabulary: Vocabulary,
    train: Dataset,
    validation: Dataset,
    start: WarmStart | str,
    checkpoint_path: str,
    export_path: str,
    tensorboard_path: str | None = None,
) -> Training:
    """`start` is the served model to start from, or the reason to start from scratch."""
    keras.utils.set_random_seed(settings.training.seed)
    task = (ClassifyTask if settings.task == "classify" else NextWordTask)(
        settings, vocabulary, train
    )
    if not task.tokens:
        raise RejectedError(
            f"No word occurs {settings.text.min_count} times or more in the training text, so "
            "there is nothing to learn. Add text, or lower text.min_count."
        )
    outgrown = None
    if isinstance(start, WarmStart):
        if task.classes != start.served.classes:
            start = "the classes changed"
        elif outgrown := start.outgrown(task.tokens, task.targets):
            start = f"the corpus has outgrown {outgrown}"
    warm = start if isinstance(start, WarmStart) else None
    architecture, schedule = fit_to_corpus(settings, task.targets, len(vocabulary))
    schedule, blocks = warm.plan(train, schedule) if warm else (schedule, train.blocks)
    if warm:
        architecture = warm.served.architecture
    engine = training_engine(settings)
    with engine.strategy().scope():
        network = task.network(architecture, schedule, engine)
    if warm:
        warm.copy_weights(network, task.tokens)

    parameters = sum(int(np.prod(weight.shape)) for weight in network.trainable_weights)
    reason = "text was only added" if warm else str(start)
    events.note(
        f"Training {parameters:,} parameters on the {engine.describe()} ({engine.dtype}), "
        f"{'from the served model' if warm else 'from scratch'}: {reason}."
    )
    held_out = validation.sample(task.validation_ids)
    epoch_targets = sum(network.count_targets(block) for block in blocks(0))
    # A warm start's last weights know the new text best, which old validation text cannot show.
    reached = TrainingLoop(
        network, schedule, blocks, epoch_targets, held_out, checkpoint_path, keep_best=not warm
    ).run(curve_writer(tensorboard_path))

    gc.collect()  # the optimizer's moments hang in reference cycles, and the export needs room
    served = network
    if engine != PORTABLE:
        served = task.network(architecture, schedule, PORTABLE)
        served.set_weights(network.get_weights())
    export(
        served, vocabulary, task.tokens, task.signatures(served, schedule, held_out), export_path
    )
    return Training(
        architecture=architecture,
        schedule=schedule,
        device=engine.describe(),
        vocabulary_size=RESERVED + len(task.tokens),
        parameters=parameters,
        classes=task.classes,
        epoch_targets=epoch_targets,
        targets_at_cold_start=(
            warm.served.targets_at_cold_start if warm and not warm.unbeaten else task.targets
        ),
        warm_start=bool(warm),
        start_reason=reason,
        outgrown=bool(outgrown),
        steps=reached.steps,
        seconds=reached.seconds,
        targets_per_second=reached.targets / max(reached.seconds, 1e-9),
        history=reached.history,
    )
