"""A component of your own in textmill's graph: no model is pushed that is too large to ship.

python examples/own_component.py INPUT WORKSPACE
"""

import sys
from pathlib import Path

from tfx.dsl.component.experimental.annotations import InputArtifact, Parameter
from tfx.dsl.component.experimental.decorators import component
from tfx.orchestration.local.local_dag_runner import LocalDagRunner
from tfx.orchestration.pipeline import Pipeline
from tfx.types.standard_artifacts import Model

from textmill.pipeline import create_pipeline


@component
def size_check(model: InputArtifact[Model], most_bytes: Parameter[int]) -> None:
    size = sum(file.stat().st_size for file in Path(model.uri).rglob("*"))
    if size > most_bytes:
        raise ValueError(f"The model takes {size:,} bytes.")


def with_size_check(pipeline: Pipeline, most_bytes: int) -> Pipeline:
    steps = {step.id: step for step in pipeline.components}
    check = size_check(model=steps["trainer"].outputs["model"], most_bytes=most_bytes)
    steps["pusher"].add_upstream_node(check)
    pipeline.components = [*steps.values(), check]  # TFX warns of a late step, and runs it
    return pipeline


if __name__ == "__main__":
    LocalDagRunner().run(with_size_check(create_pipeline([sys.argv[1]], sys.argv[2]), 50_000_000))
