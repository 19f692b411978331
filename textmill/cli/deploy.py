"""`deploy compile`, `deploy submit` and `deploy schedule`."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from textmill.cli import options
from textmill.cli.output import quietly, show, show_json
from textmill.pipeline.config import load_settings
from textmill.pipeline.platforms.client import Connection
from textmill.pipeline.platforms.cron import check_cron
from textmill.pipeline.platforms.deployment import Deployment, Target, Volume, require_extra
from textmill.pipeline.platforms.spec import Spec
from textmill.schemas.job import Job
from textmill.workarounds.slow_imports import import_tfx

SpecFile = Annotated[Path, Argument(metavar="FILE", help="What `textmill deploy compile` wrote.")]
OtherInputs = Annotated[
    list[str] | None, Option("--input", help="Read this instead of the compiled input. Repeatable.")
]
OtherWorkspace = Annotated[
    str | None, Option(metavar="URI", help="Use this instead of the compiled workspace.")
]


@dataclass
class ConnectionOptions:
    endpoint: Annotated[
        str | None, Option(metavar="URL", help="The platform's API. Kubeflow needs it.")
    ] = None
    service_account: Annotated[str | None, Option(help="Whom the steps run as.")] = None
    namespace: Annotated[
        str | None, Option(help="Kubeflow: your namespace, if it has many users.")
    ] = None
    token: Annotated[
        str | None, Option(envvar="TEXTMILL_KUBEFLOW_TOKEN", help="Kubeflow: a bearer token.")
    ] = None
    project: Annotated[str | None, Option(help="Vertex AI: the Google Cloud project's id.")] = None
    region: Annotated[str | None, Option(help="Vertex AI: the region, like us-central1.")] = None


def compile_(
    target: Annotated[Target, Option(help="Where the spec will run.")],
    image: Annotated[
        str, Option(help="A container image with textmill and its extra `platforms`.")
    ],
    output: Annotated[Path, Option(metavar="FILE", help="Where to write the spec.")],
    given: options.TrainingOptions,
    inputs: options.InputsOrConfig = None,
    workspace: Annotated[
        str | None,
        Option(metavar="URI", help="On gs:// or a --volume. Default: the config file's."),
    ] = None,
    beam_args: options.BeamArgs = None,
    gpu: Annotated[
        bool, Option("--gpu", help="Give the Trainer a GPU, or as many as training.gpus.")
    ] = False,
    gpu_type: Annotated[
        str | None, Option(help="Default: nvidia.com/gpu, or NVIDIA_TESLA_T4 on Vertex AI.")
    ] = None,
    cpu: Annotated[float, Option(min=0, help="Cores for each step. 0: the platform's.")] = 0,
    memory: Annotated[float, Option(min=0, help="Gigabytes for each step. 0: the platform's.")] = 0,
    volumes: Annotated[
        list[str] | None,
        Option("--volume", metavar="CLAIM:PATH", help="Kubeflow: mount this claim. Repeatable."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write the pipeline as a spec for Kubeflow Pipelines or Vertex AI."""
    require_extra()
    inputs, workspace = given.places(inputs, workspace)
    on_gpu = {"training.device": "gpu"} if gpu or gpu_type else {}
    settings = load_settings(given.recipe, given.config, given.overrides() | on_gpu)
    job = Job(inputs=inputs, workspace=workspace, settings=settings, beam_args=beam_args or [])
    mounts = tuple(map(Volume.parse, volumes or []))
    deployment = Deployment(target, image, mounts, gpu_type, cpu, memory)
    deployment.check(job)
    with quietly():
        import_tfx()
        from textmill.pipeline.platforms.compiler import compile_spec

        compile_spec(job, deployment).write(output)
    if as_json:
        return show_json({"spec": str(output), "target": target})
    return show(f"Wrote {output}. `textmill deploy submit` or `schedule` runs it.")


def submit(
    file: SpecFile,
    given: ConnectionOptions,
    inputs: OtherInputs = None,
    workspace: OtherWorkspace = None,
    force: options.Force = False,
    accept: options.Accept = False,
    purge: options.Purge = False,
    as_json: options.Json = False,
) -> None:
    """Start one run of a compiled spec."""
    spec = Spec.read(file)
    parameters = spec.parameters(inputs or [], workspace, accept, force, purge)
    connection = Connection(**vars(given))
    with quietly():
        run = _platform(spec).submit(spec, parameters, connection)
    show_json({"run": run}) if as_json else show(f"Started the run {run}.")


def schedule(
    file: SpecFile,
    cron: Annotated[str, Option(help="Five fields, like '30 2 * * *'.")],
    given: ConnectionOptions,
    inputs: OtherInputs = None,
    workspace: OtherWorkspace = None,
    as_json: options.Json = False,
) -> None:
    """Run a compiled spec on a timer, one run at a time."""
    cron, spec = check_cron(cron), Spec.read(file)
    parameters = spec.parameters(inputs or [], workspace)
    connection = Connection(**vars(given))
    with quietly():
        made = _platform(spec).schedule(spec, parameters, connection, cron)
    show_json({"schedule": made}) if as_json else show(f"Made the schedule {made}.")


def _platform(spec: Spec) -> Any:
    require_extra()
    return import_module(f"textmill.pipeline.platforms.{spec.target}")
