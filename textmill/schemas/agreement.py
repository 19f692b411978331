"""The checks of `Settings` that span its sections."""

from typing import Any

from textmill.schemas.registry import tasks_where


def check_network(settings: Any) -> None:
    chosen, networks = f"model.network={settings.network}", settings.task_spec.networks
    if settings.network not in networks:
        owners = tasks_where(lambda task: settings.network in task.networks)
        raise ValueError(f"{chosen} is only for --task {owners}; use {' or '.join(networks)}")
    spec = networks[settings.network]
    if settings.model.bidirectional and not spec.bidirectional:
        others = " or ".join(settings.networks_where(lambda other: other.bidirectional))
        raise ValueError(f"model.bidirectional needs model.network={others}")
    if settings.model.encoder and (settings.text.morphemes or not spec.with_encoder):
        raise ValueError("--encoder is for a classifier of ngrams, without text.morphemes")
    if spec.needs_max_tokens and not settings.text.max_tokens:
        raise ValueError(f"{chosen} needs a fixed length; set text.max_tokens")
    if not spec.uses_gpu and (settings.training.device == "gpu" or settings.training.gpus > 1):
        others = " or ".join(settings.networks_where(lambda other: other.uses_gpu))
        raise ValueError(f"{chosen} trains on the CPU" + (others and f"; for a GPU, use {others}"))


def check_agreement(settings: Any) -> None:
    if settings.training.device == "cpu" and settings.training.gpus > 1:
        raise ValueError("training.gpus needs training.device=gpu")
    if settings.data.validation_share + settings.data.test_share >= 1:
        raise ValueError("data.validation_share and data.test_share leave nothing to train on")
    if len(settings.data.label_columns) > 1 and not settings.task_spec.several_labels:
        able = tasks_where(lambda task: task.several_labels)
        raise ValueError(f"several label columns are for --task {able}")
    if settings.data.folds == 1:
        raise ValueError("data.folds must be 2 or more, or 0 to hold records out instead")
    if settings.data.folds and not settings.task_spec.cross_validates:
        able = tasks_where(lambda task: task.cross_validates)
        raise ValueError(f"data.folds is only for --task {able}")
    if settings.data.folds and settings.data.validation:
        raise ValueError("data.folds takes the place of --validation; give only one")
    if settings.gate.max_copying is not None and "generate" not in settings.task_spec.actions:
        raise ValueError(
            f"gate.max_copying is for models that write; a {settings.task_spec.noun} writes no text"
        )
    completion = settings.completion
    if (completion.files or completion.never) and "complete" not in settings.task_spec.actions:
        raise ValueError(
            f"a {settings.task_spec.noun} offers no words, so it takes no list of them"
        )
    if completion.word_list and not settings.has_complete_signature:
        raise ValueError("--word-list needs the mixture, on a forward network that reads words")
    if settings.gate.enabled and not (
        settings.data.test or settings.data.test_share or settings.data.folds
    ):
        raise ValueError("the gate needs a test split; set gate.enabled=false to go without")
    if settings.export.wanted and (obstacle := settings.export_obstacle):
        raise ValueError(f"{obstacle} cannot be exported; drop that or the export settings")
    if settings.export.max_megabytes and settings.data.folds:
        raise ValueError("export.max_megabytes needs held-out records; leave data.folds unset")
