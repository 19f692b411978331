"""Executes a spec as each platform would: every task's own command, in a process of its own.

Kubeflow's side follows its driver and launcher (kubeflow/pipelines, backend/src/v2). Vertex AI is
closed, so its side follows the comments in pipeline_spec.proto and what TFX's entry point reads.
"""

import os
import re
import shutil
import subprocess
import sys
import uuid
from graphlib import TopologicalSorter
from pathlib import Path

from google.protobuf import json_format
from kfp.pipeline_spec import pipeline_spec_pb2 as protos

_CONDITION = re.compile(
    r"\(inputs\.artifacts\['(.+)'\]\.artifacts\[0\]\.metadata\['(.+)'\] == (.+)\)"
)


class Run:
    """`done` holds the process of each task that ran. None runs after one that failed.

    `patches` has Python code that a task's process runs first, by the task's name.
    """

    def __init__(self, spec, folder, fork, patches=(), **parameters):
        self.fork, self.patches = fork, dict(patches)
        self.spec = json_format.ParseDict(spec.pipeline, protos.PipelineSpec())
        self.executors = json_format.ParseDict(
            spec.pipeline["deploymentSpec"], protos.PipelineDeploymentConfig()
        ).executors
        self.id, self.parameters = str(uuid.uuid4()), parameters
        self.folder, self.artifacts, self.done = folder / self.id, {}, {}
        tasks = self.spec.root.dag.tasks
        order = TopologicalSorter({name: task.dependent_tasks for name, task in tasks.items()})
        for name in order.static_order():
            before = [self.done.get(other) for other in tasks[name].dependent_tasks]
            if all(process and process.returncode == 0 for process in before):
                self.consider(name, tasks[name])

    @property
    def last(self):
        return [*self.done.values()][-1]

    def consider(self, name, task):
        component = self.spec.components[task.component_ref.name]
        given = protos.ExecutorInput()
        for key, source in task.inputs.parameters.items():
            given.inputs.parameter_values[key].CopyFrom(self.value_of(source))
        for key, source in task.inputs.artifacts.items():
            output = source.task_output_artifact
            made = self.artifacts[output.producer_task, output.output_artifact_key]
            given.inputs.artifacts[key].artifacts.append(made)
        for term in filter(None, task.trigger_policy.condition.split(" && ")):
            key, field, value = _CONDITION.fullmatch(term).groups()
            if given.inputs.artifacts[key].artifacts[0].metadata[field] != float(value):
                return
        for key, declared in component.output_definitions.artifacts.items():
            given.outputs.artifacts[key].artifacts.add(type=declared.artifact_type)
        pod = self.folder / "pods" / name
        pod.mkdir(parents=True)
        placeholders = self.prepare(name, given, pod) | {"{{$}}": json_format.MessageToJson(given)}
        container = self.executors[component.executor_label].container
        command = [
            re.sub(r"\{\{\$.*?\}\}", lambda found: placeholders[found[0]], word)
            for word in (*container.command, *container.args)
        ]
        if name == "changes":  # which must start without TFX
            path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
            self.done[name] = subprocess.run(
                command, cwd=pod, env=os.environ | {"PATH": path}, capture_output=True, text=True
            )
        else:
            self.done[name] = self.fork(command, pod, self.patches.get(name, ""))
        if self.done[name].returncode == 0:
            text = Path(given.outputs.output_file).read_text()
            reported = json_format.Parse(text, protos.ExecutorOutput()).artifacts
            for key in component.output_definitions.artifacts:
                made, told = given.outputs.artifacts[key].artifacts[0], reported[key].artifacts[0]
                made.uri = told.uri or made.uri
                made.metadata.MergeFrom(told.metadata)
                self.publish(made, told, pod)
                self.artifacts[name, key] = made
        shutil.rmtree(pod)

    def value_of(self, source):
        value = type(source.runtime_value.constant)()
        if name := source.component_input_parameter:
            if name in self.parameters:
                return json_format.ParseDict(self.parameters[name], value)
            return self.spec.root.input_definitions.parameters[name].default_value
        if source.runtime_value.constant.string_value == "{{$.pipeline_job_uuid}}":
            return json_format.ParseDict(self.id, value)
        return source.runtime_value.constant


class Kubeflow(Run):
    """Artifacts live in MinIO, which only the launcher reaches. It copies them in and out."""

    def prepare(self, name, given, pod):
        root = f"minio://mlpipeline/v2/artifacts/textmill/{self.id}/{name}/{uuid.uuid4()}"
        given.outputs.output_file = str(_below(pod, f"{root}/output_metadata.json"))
        Path(given.outputs.output_file).parent.mkdir(parents=True)
        logs = given.outputs.artifacts["executor-logs"].artifacts.add()
        logs.type.schema_title = "system.Artifact"
        for key, listed in given.outputs.artifacts.items():
            listed.artifacts[0].name, listed.artifacts[0].uri = key, f"{root}/{key}"
        _below(pod, logs.uri).touch()
        for listed in given.inputs.artifacts.values():
            uri = listed.artifacts[0].uri
            _copy_files(_below(self.folder, uri), _below(pod, uri))
        return {
            f"{{{{$.{side}.artifacts['{key}'].path}}}}": str(_below(pod, listed.artifacts[0].uri))
            for side in ("inputs", "outputs")
            for key, listed in getattr(given, side).artifacts.items()
        }

    def publish(self, made, told, pod):
        _copy_files(_below(pod, made.uri), _below(self.folder, made.uri))
        made.name, made.type.instance_schema = str(len(self.artifacts) + 1), ""


class Vertex(Run):
    """Steps open artifacts themselves. Here they are local, where Vertex AI's are gs:// paths."""

    def prepare(self, name, given, pod):
        run = self.folder.parent / "workspace/pipelines/1" / f"textmill-{self.id[:8]}"
        root = run / f"{name}_{uuid.uuid4().int >> 65}"
        given.outputs.output_file = str(root / "executor_output.json")
        store = "projects/1/locations/us-central1/metadataStores/default"
        for key, listed in given.outputs.artifacts.items():
            listed.artifacts[0].name = f"{store}/artifacts/{uuid.uuid4().int >> 64}"
            listed.artifacts[0].uri = str(root / key)
        return {}

    def publish(self, made, told, pod):
        assert told.name == made.name


def _below(folder, uri):
    assert uri.startswith("minio://"), uri
    return folder / uri.replace("://", "/")


def _copy_files(source, target):
    """An object store keeps no empty folder."""
    for file in filter(Path.is_file, source.rglob("*")):
        (target / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, target / file.relative_to(source))
