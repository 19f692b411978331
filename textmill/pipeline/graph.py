"""The one graph, for every task.

ExampleGen > StatisticsGen > ExampleValidator > ServedModel > Transform > Trainer > Evaluator >
Gate > Pusher
"""

import json
import uuid
from pathlib import Path

import tfx  # noqa: F401  # first: it stands in for a module that older TFDV wheels import
from tensorflow_data_validation import StatsOptions
from tfx.components import ExampleValidator, StatisticsGen
from tfx.orchestration.metadata import sqlite_metadata_connection_config
from tfx.orchestration.pipeline import Pipeline

from textmill.components.evaluator import evaluator
from textmill.components.example_gen import example_gen
from textmill.components.gate import gate
from textmill.components.pusher import pusher
from textmill.components.served_model import served_model
from textmill.components.trainer import trainer
from textmill.components.transform import transform
from textmill.pipeline.engines import beam_options
from textmill.schemas import features
from textmill.schemas.job import Job

METADATA = "metadata.sqlite"


def build_pipeline(job: Job, root: Path, cache: bool) -> Pipeline:
    """TFX's cache doesn't see the input's content, so it needs a `root` for that content alone."""
    settings, data_settings = job.settings.model_dump_json(), job.settings.for_data_steps()

    reading = example_gen(
        inputs=json.dumps(job.inputs),
        workspace=job.workspace,
        settings=data_settings.model_dump_json(),
    )
    examples, schema = reading.outputs["examples"], reading.outputs["schema"]

    measuring = StatisticsGen(
        examples=examples,
        stats_options=StatsOptions(feature_allowlist=list(features.MEASURED)),
        exclude_splits=["validation", "test"],
    )
    statistics = measuring.outputs["statistics"]

    validating = ExampleValidator(statistics=statistics, schema=schema)

    finding = served_model(
        examples=examples,
        statistics=statistics,
        anomalies=validating.outputs["anomalies"],
        workspace=job.workspace,
        settings=settings,
        accept=job.accept,
        run_id=uuid.uuid4().hex,
    )
    served = finding.outputs["model"]

    transforming = transform(examples, schema, data_settings)
    transforming.add_upstream_node(finding)  # a run that cannot be pushed stops before this

    training = trainer(transforming, served, job.settings)
    model = training.outputs["model"]

    evaluating = evaluator(examples, model, job.settings)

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
        workspace=job.workspace,
        settings=settings,
    )

    steps = {
        "example_gen": reading,
        "statistics_gen": measuring,
        "example_validator": validating,
        "served_model": finding,
        "transform": transforming,
        "trainer": training,
        "evaluator": evaluating,
        "gate": judging,
        "pusher": pushing,
    }
    return Pipeline(
        pipeline_name="textmill",
        pipeline_root=str(root),
        components=[step.with_id(name) for name, step in steps.items()],
        metadata_connection_config=sqlite_metadata_connection_config(str(root / METADATA)),
        enable_cache=cache,
        beam_pipeline_args=beam_options(job),
    )
