"""Trainer: hands Transform's output, and the served model if it can be built on, to `models`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tfx.components import Trainer, Transform
from tfx.components.trainer.fn_args_utils import FnArgs
from tfx.proto import trainer_pb2
from tfx.types import BaseChannel

from textmill.components.ledger import Ledger
from textmill.components.served_model import read_standing
from textmill.components.transform import read_vocabulary
from textmill.models.dataset import Dataset
from textmill.models.fitting import fit
from textmill.models.sizing import block_values
from textmill.models.warm_start import WarmStart
from textmill.schemas.card import Training
from textmill.schemas.errors import RejectedError
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Standing
from textmill.serving.paths import copy_tree, in_bucket, remove_tree, to_path

_TRAINING = "training.json"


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
    served = to_path(arguments.base_model).parent
    standing, ledger = read_standing(served), Ledger.load(served)
    start: WarmStart | str = standing.cold_reason or ""
    if standing.served and ledger and not standing.cold_reason:
        start = WarmStart(
            arguments.base_model, standing.served.training, ledger.train, standing.unbeaten
        )
    try:
        with _working_folders(standing) as (checkpoints, curves):
            training = fit(
                settings,
                read_vocabulary(arguments.transform_graph_path, settings),
                Dataset(arguments.train_files, block_values(settings)),
                Dataset(arguments.eval_files, block_values(settings)),
                start,
                checkpoints,
                arguments.serving_model_dir,
                curves,
            )
    except RejectedError:
        remove_tree(to_path(standing.checkpoint_path))
        raise
    record = to_path(arguments.serving_model_dir).with_name(_TRAINING)
    record.write_text(training.model_dump_json(), encoding="utf-8")


@contextmanager
def _working_folders(standing: Standing) -> Iterator[tuple[str, str | None]]:
    """For checkpoints and curves. They are rewritten every few seconds, so not in a bucket."""
    if not in_bucket(to_path(standing.checkpoint_path)):
        yield standing.checkpoint_path, standing.tensorboard_path
        return
    with TemporaryDirectory() as checkpoints, TemporaryDirectory() as curves:
        yield checkpoints, curves
        if standing.tensorboard_path:
            copy_tree(Path(curves), to_path(standing.tensorboard_path))


def read_training(model_uri: str) -> Training:
    return Training.model_validate_json(to_path(model_uri, _TRAINING).read_bytes())
