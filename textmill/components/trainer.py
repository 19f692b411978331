"""Trainer: hands Transform's output, and the served model if it can be built on, to `models`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tfx.components import Trainer, Transform
from tfx.components.trainer.fn_args_utils import FnArgs
from tfx.proto import trainer_pb2
from tfx.types import BaseChannel

from textmill.components.served_model import read_baseline
from textmill.components.transform import read_ngrams, read_vocabulary
from textmill.corpus.word_lists import listed_words
from textmill.evaluation.ledger import Ledger
from textmill.evaluation.predictor import OutOfFold
from textmill.models.dataset import Dataset
from textmill.models.fitting import fit
from textmill.models.gpu_process import call_on_gpus, hidden_gpus
from textmill.models.network import network_class
from textmill.models.warm_start import WarmStart
from textmill.runtime.loading import load_shared
from textmill.schemas.card import EXPORT_PATH
from textmill.schemas.errors import RejectedError
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Baseline
from textmill.storage.paths import copy_tree, in_bucket, remove_tree, to_path
from textmill.tasks.candidate import write_training
from textmill.tasks.exporting import export_files, pruned_files, within
from textmill.tasks.task import load_task


def trainer(transform: Transform, served: BaseChannel, settings: Settings) -> Trainer:
    return Trainer(
        run_fn=f"{__name__}.run_fn",
        examples=transform.outputs["transformed_examples"],
        transform_graph=transform.outputs["transform_graph"],
        base_model=served,
        train_args=trainer_pb2.TrainArgs(splits=["train"]),
        eval_args=trainer_pb2.EvalArgs(splits=["validation"]),
        custom_config=settings.model_dump(mode="json"),
    )


def run_fn(arguments: FnArgs) -> None:
    settings = Settings.model_validate(arguments.custom_config)
    if gpus := hidden_gpus(settings):
        arguments.data_accessor = None  # unused, and it cannot be pickled
        call_on_gpus(gpus, run_fn, arguments)
        return
    served = to_path(arguments.base_model).parent
    baseline, ledger = read_baseline(served), Ledger.load(served)
    start: WarmStart | str = baseline.cold_reason or ""
    if baseline.served and ledger and not baseline.cold_reason:
        start = WarmStart(
            arguments.base_model,
            baseline.served.training,
            ledger.keys_in("train"),
            baseline.cold_start_rejected,
        )
    kind, task = network_class(settings), load_task(settings.task)
    vocabulary = read_vocabulary(arguments.transform_graph_path, settings)
    data = kind.survey(settings, vocabulary, Dataset(arguments.train_files, kind.block_ids))
    validation = Dataset(arguments.eval_files, kind.block_ids)
    ngrams = read_ngrams(arguments.transform_graph_path)
    data = replace(data, validation=validation, ngrams=ngrams, listed=listed_words(settings))
    data.encodings.load(served)
    try:
        with _working_folders(baseline) as (checkpoints, curves):
            fitted = fit(
                settings,
                data,
                task.signatures,
                start,
                checkpoints,
                arguments.serving_model_dir,
                curves,
                baseline.folds,
            )
    except RejectedError:
        remove_tree(to_path(baseline.checkpoint_path))
        raise
    folder = to_path(arguments.serving_model_dir).parent
    write_training(folder, fitted.training)
    data.encodings.save(folder)
    if baseline.folds and (held_out := fitted.held_out):
        OutOfFold(held_out.keys, task.out_of_fold(data, held_out)).save(folder)
    if settings.export.wanted:
        whole = export_files(task, load_shared(arguments.serving_model_dir, kind.libraries))
        pruned = partial(pruned_files, task, fitted, data)
        target = to_path(arguments.serving_model_dir, EXPORT_PATH)
        target.mkdir(parents=True, exist_ok=True)
        for name, content in within(settings.export.max_megabytes, whole, pruned).items():
            (target / name).write_bytes(content)


@contextmanager
def _working_folders(baseline: Baseline) -> Iterator[tuple[str, str | None]]:
    """For checkpoints and curves. They are rewritten every few seconds, so not in a bucket."""
    if not in_bucket(to_path(baseline.checkpoint_path)):
        yield baseline.checkpoint_path, baseline.tensorboard_path
        return
    with TemporaryDirectory() as checkpoints, TemporaryDirectory() as curves:
        yield checkpoints, curves
        if baseline.tensorboard_path:
            copy_tree(Path(curves), to_path(baseline.tensorboard_path))
