import json
import re
import sys

import pytest
from google.protobuf import json_format
from kfp.pipeline_spec import pipeline_spec_pb2 as protos

from tests.pipeline.platforms.commands import (
    IMAGE,
    INPUT,
    WORKSPACE,
    command,
    compiled,
    compiling,
    refusal,
)
from textmill.pipeline import create_pipeline
from textmill.pipeline.platforms.spec import Spec

pytestmark = pytest.mark.xdist_group("platforms")
both = pytest.mark.parametrize("target", ["kubeflow", "vertex"])


def parsed(spec):
    """Both refuse a field that the protos lack."""
    pipeline = json_format.ParseDict(spec.pipeline, protos.PipelineSpec())
    config = protos.PipelineDeploymentConfig()
    return pipeline, json_format.ParseDict(spec.pipeline["deploymentSpec"], config).executors


@both
def test_the_spec_is_the_one_graph_in_a_form_that_the_platform_takes(target, tmp_path):
    pipeline, executors = parsed(compiled(target, tmp_path / "spec.yaml"))
    tasks = pipeline.root.dag.tasks
    for step in create_pipeline([INPUT], tmp_path / "workspace").components:
        upstream = {node.id.replace("_", "-") for node in step.upstream_nodes}
        assert set(tasks[step.id.replace("_", "-")].dependent_tasks) == {"changes", *upstream}

    assert (pipeline.schema_version, len(tasks)) == ("2.1.0", 15)
    assert all(re.fullmatch("[a-z][-a-z]*", name) for name in tasks)
    assert not any(task.caching_options.enable_cache for task in tasks.values())
    for executor in executors.values():
        assert executor.container.image == IMAGE  # so it is no Resolver
        assert not executor.container.HasField("lifecycle")
        assert not executor.container.HasField("resources")

    declared = pipeline.root.input_definitions.parameters
    assert json.loads(declared["inputs"].default_value.string_value) == [INPUT]
    assert declared["workspace"].default_value.string_value == WORKSPACE
    assert "gs://" not in str(tasks) + str(executors)  # a run's own values reach every step


@both
def test_a_second_candidate_waits_on_the_pushers_verdict_and_reads_no_input_again(target, tmp_path):
    tasks = parsed(compiled(target, tmp_path / "spec.yaml"))[0].root.dag.tasks
    for name in ("served-model", "trainer", "evaluator", "gate", "pusher"):
        assert "['retry'] == 1" in tasks[f"cold-{name}"].trigger_policy.condition
    before = {"changes", "transform", "pusher", "cold-served-model"}
    assert set(tasks["cold-trainer"].dependent_tasks) == before


def test_a_config_file_may_give_the_input_and_the_workspace(tmp_path):
    (config := tmp_path / "my.yaml").write_text(f"inputs: [{INPUT}]\nworkspace: {WORKSPACE}")
    given = ["--target=vertex", f"--image={IMAGE}", f"--output={tmp_path / 'a.yaml'}"]
    command("deploy", "compile", *given, f"--config={config}")
    assert Spec.read(tmp_path / "a.yaml") == compiled("vertex", tmp_path / "b.yaml")


@both
def test_compiling_twice_gives_the_same_spec_in_either_format(target, tmp_path):
    assert compiled(target, tmp_path / "a.yaml") == compiled(target, tmp_path / "b.json")


@pytest.mark.parametrize(
    ("target", "options", "kind", "count"),
    [
        ("kubeflow", ["--gpu"], "nvidia.com/gpu", 1),
        ("vertex", ["--gpu"], "NVIDIA_TESLA_T4", 1),
        ("vertex", ["--gpu-type=NVIDIA_L4", "--set=training.gpus=2"], "NVIDIA_L4", 2),
    ],
)
def test_only_the_trainer_gets_a_gpu(target, options, kind, count, tmp_path):
    pipeline, executors = parsed(compiled(target, tmp_path / "spec.yaml", *options))
    given = {name for name, one in executors.items() if one.container.HasField("resources")}
    assert given == {pipeline.components[n].executor_label for n in ("trainer", "cold-trainer")}
    gpu = executors[given.pop()].container.resources.accelerator
    assert (
        (gpu.resource_type, gpu.resource_count) == (gpu.type, str(gpu.count)) == (kind, str(count))
    )
    config = pipeline.root.dag.tasks["trainer"].inputs.parameters["custom_config"]
    assert json.loads(config.runtime_value.constant.string_value)["training"]["device"] == "gpu"


def test_each_step_of_the_graph_gets_the_cores_and_memory_asked_for(tmp_path):
    spec = compiled("vertex", tmp_path / "spec.yaml", "--cpu=4", "--memory=16")
    sizes = [
        (found["resourceCpuLimit"], found["resourceMemoryLimit"])
        for executor in spec.pipeline["deploymentSpec"]["executors"].values()
        if (found := executor["container"].get("resources"))
    ]
    assert sizes == [("4", "16G")] * 14


def test_settings_beam_options_and_volumes_reach_the_steps(tmp_path):
    options = ["--recipe=sentiment", "--text-column=body", "--beam-arg=--direct_num_workers=2"]
    volume = ["--volume=models:/mnt/models", "--workspace=/mnt/models/reviews"]
    spec = compiled("kubeflow", tmp_path / "spec.yaml", *options, *volume)
    pipeline, executors = parsed(spec)
    given = pipeline.root.dag.tasks["example-gen"].inputs.parameters["settings"]
    settings = json.loads(given.runtime_value.constant.string_value)
    assert (settings["task"], settings["data"]["text_column"]) == ("classify", "body")
    for step in ("example-gen", "statistics-gen", "transform", "evaluator"):
        assert "--direct_num_workers=2" in executors[f"{step}_executor"].container.args
    kubernetes = json_format.ParseDict(spec.platform, protos.PlatformSpec()).platforms["kubernetes"]
    for label in executors:
        mounts = json_format.MessageToDict(kubernetes.deployment_spec.executors[label])
        assert mounts == {"pvcMount": [{"constant": "models", "mountPath": "/mnt/models"}]}


@pytest.mark.parametrize(
    ("target", "option", "message"),
    [
        ("vertex", "--workspace=/data", "would vanish"),
        ("kubeflow", "--workspace=/data", "or a path on a --volume"),
        ("kubeflow", "--workspace=s3://corpus", "nor a gs:// path"),
        ("kubeflow", "--workspace=gs://corpus/*", "cannot hold"),
        ("kubeflow", "--volume=models", "CLAIM:PATH"),
        ("vertex", "--volume=models:/data", "mounts no volumes"),
        ("vertex", "--test=held-out.txt", "a container cannot read"),
        ("vertex", "--gpu-type=nvidia.com/gpu", "NVIDIA_TESLA_T4"),
        ("vertex", "--encoder=gs://corpus/encoder", "a folder in the container"),
        ("vertex", "--encoder=.", "a container cannot read"),
        ("vertex", "--image=", "--image must"),
        ("vertex", "--set=training.epoch=3", "training.epochs"),
        ("kubeflow", "--set=beam.engine=flink", "its own pod"),
        ("vertex", "--output=.", "Cannot write"),
    ],
)
def test_refusals(target, option, message, tmp_path):
    task = ["--task=classify"] * option.startswith("--encoder")
    assert message in refusal(*compiling(target, tmp_path / "spec.yaml", option, *task))
    assert not (tmp_path / "spec.yaml").exists()


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "kfp", None)
    assert "extra `platforms`" in refusal(*compiling("vertex", tmp_path / "spec.yaml"))
