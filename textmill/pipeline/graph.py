"""The one graph, for every task.

ExampleGen > StatisticsGen > ExampleValidator > ServedModel > Transform > Trainer > Evaluator >
Gate > Pusher
"""

import json
import uuid
from pathlib import Path
from typing import NamedTuple

from tfx.components import ExampleValidator
from tfx.dsl.components.base.base_component import BaseComponent
from tfx.orchestration.data_types import RuntimeParameter
from tfx.orchestration.metadata import sqlite_metadata_connection_config
from tfx.orchestration.pipeline import Pipeline

from textmill.components.evaluator import evaluator
from textmill.components.example_gen import example_gen
from textmill.components.gate import gate
from textmill.components.pusher import pusher
from textmill.components.served_model import served_model
from textmill.components.statistics_gen import statistics_gen
from textmill.components.trainer import trainer
from textmill.components.transform import transform
from textmill.pipeline.engines import beam_options
from textmill.schemas.job import Job
from textmill.schemas.settings import Settings

METADATA = "metadata.sqlite"
Steps = dict[str, BaseComponent]


class Request(NamedTuple):
    """What differs from run to run. A platform fills these in as each run starts."""

    inputs: str | RuntimeParameter  # a JSON list
    workspace: str | RuntimeParameter
    accept: int | RuntimeParameter
    run_id: str
    fingerprint: str | None = None


def build_pipeline(job: Job, root: Path, fingerprint: str | None = None) -> Pipeline:
    """TFX's cache doesn't see the input's content, so it is on only given the `fingerprint`."""
    request = Request(
        json.dumps(job.inputs), job.workspace, int(job.accept), uuid.uuid4().hex, fingerprint
    )
    steps = build_steps(job.settings, request)
    return Pipeline(
        pipeline_name="textmill",
        pipeline_root=str(root),
        components=[step.with_id(name) for name, step in steps.items()],
        metadata_connection_config=sqlite_metadata_connection_config(str(root / METADATA)),
        enable_cache=bool(fingerprint),
        beam_pipeline_args=beam_options(job),
    )


def build_steps(chosen: Settings, request: Request) -> Steps:
    data_settings = chosen.for_data_steps()

    reading = example_gen(
        inputs=request.inputs,
        workspace=request.workspace,
        settings=data_settings.model_dump_json(),
        expected=request.fingerprint,
    )
    examples, schema = reading.outputs["examples"], reading.outputs["schema"]
    measuring = statistics_gen(examples)
    steps = {
        "example_gen": reading,
        "statistics_gen": measuring,
        "example_validator": ExampleValidator(measuring.outputs["statistics"], schema),
    }
    steps["served_model"] = _served_model(chosen, request, steps)
    steps["transform"] = transform(examples, schema, data_settings)
    # A run that cannot be pushed stops before Transform.
    steps["transform"].add_upstream_node(steps["served_model"])
    return steps | _candidate_steps(chosen, request, steps)


def build_retry(chosen: Settings, request: Request, steps: Steps) -> Steps:
    """The steps that a second candidate takes, for a runner that cannot run the graph again."""
    again = {"served_model": _served_model(chosen, request, steps)}
    return again | _candidate_steps(chosen, request, steps | again)


def _served_model(chosen: Settings, request: Request, steps: Steps) -> BaseComponent:
    return served_model(
        examples=steps["example_gen"].outputs["examples"],
        statistics=steps["statistics_gen"].outputs["statistics"],
        anomalies=steps["example_validator"].outputs["anomalies"],
        workspace=request.workspace,
        settings=chosen.model_dump_json(),
        accept=request.accept,
        run_id=request.run_id,
    )


def _candidate_steps(chosen: Settings, request: Request, steps: Steps) -> Steps:
    settings, examples = chosen.model_dump_json(), steps["example_gen"].outputs["examples"]
    statistics = steps["statistics_gen"].outputs["statistics"]
    served, transforming = steps["served_model"].outputs["model"], steps["transform"]

    training = trainer(transforming, served, chosen)
    model = training.outputs["model"]

    evaluating = evaluator(examples, model, chosen)

    judging = gate(
        examples=examples,
        model=model,
        served=served,
        evaluation=evaluating.outputs["evaluation"],
        settings=settings,
    )

    pushing = pusher(
        examples=examples,
        statistics=statistics,
        model=model,
        served=served,
        blessing=judging.outputs["blessing"],
        workspace=request.workspace,
        settings=settings,
    )

    return {"trainer": training, "evaluator": evaluating, "gate": judging, "pusher": pushing}
