"""The pipeline graph and its runners: local, Kubeflow and Vertex AI."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textmill.pipeline.config import load_places, load_settings
from textmill.schemas.job import Job
from textmill.workspace.housekeeping import ORCHESTRATED
from textmill.workspace.layout import Workspace

if TYPE_CHECKING:
    from tfx.orchestration.pipeline import Pipeline


def create_pipeline(
    inputs: Sequence[str] = (),
    workspace: str | Path | None = None,
    *,
    recipe: str | None = None,
    config: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    accept: bool = False,
    beam_args: Sequence[str] = (),
) -> "Pipeline":
    """The TFX pipeline, for an orchestrator of your own. Of two runs that overlap, one pushes."""
    from textmill.pipeline.graph import build_pipeline

    written = load_places(config)
    home = Workspace.local(workspace or written.workspace)
    job = Job(
        inputs=list(inputs or written.inputs),
        workspace=str(home.path),
        settings=load_settings(recipe, config, settings or {}),
        accept=accept,
        beam_args=list(beam_args),
    )
    home.create()
    return build_pipeline(job, home.pipelines / ORCHESTRATED)
