"""Compiles the one graph to a pipeline spec, behind a step that decides whether to run it."""

import json
from typing import Any

from google.protobuf import json_format
from kfp.pipeline_spec.pipeline_spec_pb2 import PipelineDeploymentConfig, PipelineSpec
from tfx.dsl.component.experimental.container_component import create_container_component
from tfx.dsl.experimental.conditionals.conditional import Cond
from tfx.orchestration.data_types import RuntimeParameter
from tfx.orchestration.kubeflow.v2 import kubeflow_v2_dag_runner as runner
from tfx.orchestration.pipeline import Pipeline
from tfx.types.experimental.simple_artifacts import File

from textmill.pipeline.engines import beam_options
from textmill.pipeline.graph import Request, build_retry, build_steps
from textmill.pipeline.platforms import changes
from textmill.pipeline.platforms.deployment import GPU_TYPES, Deployment, Volume
from textmill.pipeline.platforms.retry import PUSHED, RETRY, VERDICT_INPUT
from textmill.pipeline.platforms.spec import DESCRIPTIONS, Spec, artifact_root
from textmill.schemas.job import Job

_PYTHON = ["python", "-P", "-m"]
# The platform puts the run's own id here, so no step is cached even if a run asks for the cache.
_RUN_ID = "{{$.pipeline_job_uuid}}"
_Resources = PipelineDeploymentConfig.PipelineContainerSpec.ResourceSpec


def compile_spec(job: Job, deployment: Deployment) -> Spec:
    defaults = {
        "inputs": json.dumps(job.inputs),
        "workspace": job.workspace,
        "accept": 0,
        "force": 0,
        "purge": 0,
    }
    parameters = {name: RuntimeParameter(name, ptype=type(v)) for name, v in defaults.items()}
    config = runner.KubeflowV2DagRunnerConfig(
        default_image=deployment.image,
        default_commands=[*_PYTHON, f"{__package__}.task"],
        use_pipeline_spec_2_1=True,  # Kubeflow takes no other
    )
    pipeline = _pipeline(job, deployment, parameters)
    spec = runner.KubeflowV2DagRunner(config).run(pipeline, write_out=False)["pipelineSpec"]

    spec["pipelineInfo"]["description"] = DESCRIPTIONS[deployment.target]
    for name, value in defaults.items():  # TFX leaves defaults out
        spec["root"]["inputDefinitions"]["parameters"][name] |= {
            "defaultValue": value,
            "isOptional": True,
        }
    if deployment.target == "vertex":
        spec["defaultPipelineRoot"] = artifact_root(job.workspace)
    else:
        _use_launchers_copies(spec)
    json_format.ParseDict(spec, PipelineSpec())
    return Spec(spec, _mounts(spec, deployment.volumes))


def _pipeline(job: Job, deployment: Deployment, parameters: dict[str, Any]) -> Pipeline:
    deciding = create_container_component(
        name="changes",
        image=deployment.image,
        command=[*_PYTHON, changes.__name__, "{{$}}"],
        parameters={name: one.ptype for name, one in parameters.items()}
        | {"settings": str, "run_id": str},
        outputs={changes.PLAN: File},
    )(**parameters, settings=job.settings.model_dump_json(), run_id=_RUN_ID)
    request = Request(parameters["inputs"], parameters["workspace"], parameters["accept"], _RUN_ID)
    with Cond(deciding.outputs[changes.PLAN].future()[0].custom_property("changed") == 1):
        steps = build_steps(job.settings, request)
        with Cond(steps["pusher"].outputs[PUSHED].future()[0].custom_property(RETRY) == 1):
            again = build_retry(job.settings, request, steps)
    steps |= {f"cold_{name}": step for name, step in again.items()}
    if deployment.cpus or deployment.gigabytes:
        for step in steps.values():
            step.with_platform_config(_resources(deployment))
    training = job.settings.training
    if training.device == "gpu" or training.gpus > 1:
        kind = deployment.gpu_type or GPU_TYPES[deployment.target]
        for name in ("trainer", "cold_trainer"):
            steps[name].with_platform_config(_resources(deployment, kind, training.gpus))
    return Pipeline(
        pipeline_name="textmill",
        pipeline_root=artifact_root(job.workspace),
        # Kubeflow names Argo's tasks after these, and Argo refuses an underscore.
        components=[deciding, *(s.with_id(name.replace("_", "-")) for name, s in steps.items())],
        enable_cache=False,  # it keys on the input's path, and would miss new files behind it
        beam_pipeline_args=beam_options(job),
    )


def _resources(deployment: Deployment, gpu: str = "", count: int = 0) -> Any:
    # The fields were renamed, and kfp's own compiler fills in both names of each.
    wanted: dict[str, Any] = {}
    if cpus := deployment.cpus:
        wanted |= {"cpu_limit": cpus, "resource_cpu_limit": f"{cpus:g}"}
    if gigabytes := deployment.gigabytes:
        wanted |= {"memory_limit": gigabytes, "resource_memory_limit": f"{gigabytes:g}G"}
    if gpu:
        wanted["accelerator"] = _Resources.AcceleratorConfig(
            type=gpu, count=count, resource_type=gpu, resource_count=str(count)
        )
    return _Resources(**wanted)


def _use_launchers_copies(spec: dict[str, Any]) -> None:
    """Kubeflow's launcher downloads a step's inputs and uploads its outputs: tell `task` where.

    TFX would open the store itself. It cannot read MinIO, Kubeflow's default, and in Cloud Storage
    it writes an object for each folder, on which the launcher's next download fails.
    """
    for component in spec["components"].values():
        container = spec["deploymentSpec"]["executors"][component["executorLabel"]]["container"]
        if changes.__name__ not in container["command"]:
            container["args"] += [
                f"--copy={side}s:{name}:{{{{$.{side}s.artifacts['{name}'].path}}}}"
                for side in ("input", "output")
                for name in sorted(component[f"{side}Definitions"]["artifacts"])
                if name not in (changes.PLAN_INPUT, VERDICT_INPUT)
            ]


def _mounts(spec: dict[str, Any], volumes: tuple[Volume, ...]) -> dict[str, Any]:
    if not volumes:
        return {}
    mounts = [{"constant": volume.claim, "mountPath": volume.path} for volume in volumes]
    executors = {label: {"pvcMount": mounts} for label in spec["deploymentSpec"]["executors"]}
    return {"platforms": {"kubernetes": {"deploymentSpec": {"executors": executors}}}}
