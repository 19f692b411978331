"""Learns a network's weights by gradient descent."""

import gc

from textmill.models.cross_validation import cross_validate
from textmill.models.curves import curve_writer
from textmill.models.device import PORTABLE, training_policy
from textmill.models.learning import Learned, Plan
from textmill.models.network import network_class
from textmill.models.training import TrainingLoop


def descend(plan: Plan) -> Learned:
    settings, data, warm, folds = plan.settings, plan.data, plan.warm, plan.folds
    kind, policy = network_class(settings), training_policy(settings)
    architecture, schedule = kind.size(settings, data, policy)
    schedule, blocks = (
        warm.plan(data.dataset, schedule) if warm else (schedule, data.dataset.blocks)
    )
    if warm:
        architecture = warm.served.architecture
    with policy.strategy().scope():
        network = kind(settings, architecture, schedule, policy, data)
    if warm:
        warm.copy_weights(network, data.tokens)
    plan.announce(network)
    scored = cross_validate(settings, data, folds, plan.checkpoint_path) if folds else None
    sample = plan.data.validation.sample(kind.validation_ids)
    held_out = sample and network.usable(sample)
    epoch_targets = sum(network.count_targets(block) for block in blocks(0))
    # A warm start's last weights know the new text best, which old validation text cannot show.
    reached = TrainingLoop(
        network,
        schedule,
        blocks,
        epoch_targets,
        held_out,
        plan.checkpoint_path,
        keep_best=not warm,
        stage=(folds, folds + 1),
    ).run(curve_writer(plan.tensorboard_path))

    gc.collect()  # the optimizer's moments hang in reference cycles, and the export needs room
    served = network
    if policy != PORTABLE:
        served = kind(settings, architecture, schedule, PORTABLE, data)
        served.set_weights(network.get_weights())
    if held_out:
        scored = served.score(held_out, schedule)
    return Learned(served, schedule, policy.describe(), epoch_targets, reached, scored)
