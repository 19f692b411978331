"""What a spec is compiled for, and what each platform cannot do."""

import re
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from textmill.corpus.readers import tfds
from textmill.schemas.errors import InputError
from textmill.schemas.job import Job
from textmill.storage.filesystem import GCS
from textmill.storage.paths import to_path
from textmill.workspace.layout import refuse_wildcards

Target = Literal["kubeflow", "vertex"]
GPU_TYPES: dict[Target, str] = {"kubeflow": "nvidia.com/gpu", "vertex": "NVIDIA_TESLA_T4"}


class Volume(NamedTuple):
    claim: str
    path: str

    @classmethod
    def parse(cls, text: str) -> "Volume":
        if not (match := re.fullmatch(r"([a-z0-9][-.a-z0-9]*):(/.+)", text)):
            raise InputError(f"--volume {text}: write it as CLAIM:PATH, like models:/mnt/models.")
        return cls(match[1], match[2])


class Deployment(NamedTuple):
    target: Target
    image: str
    volumes: tuple[Volume, ...] = ()
    gpu_type: str | None = None
    cpus: float = 0  # for each step of the graph; 0 leaves it to the platform
    gigabytes: float = 0

    def check(self, job: Job) -> None:
        if not re.fullmatch(r"\S+", self.image):
            raise InputError("--image must name a container image that has textmill installed.")
        if self.volumes and self.target == "vertex":
            raise InputError(
                "Vertex AI mounts no volumes. Leave --volume out, and use gs:// paths."
            )
        if self.target == "kubeflow" and job.settings.beam.engine != "local":
            raise InputError(
                "Kubeflow gives each step its files inside its own pod, where the workers of "
                f"beam.engine={job.settings.beam.engine} cannot see them. Use beam.engine=local."
            )
        if self.gpu_type and self.gpu_type.isupper() != (self.target == "vertex"):
            raise InputError(
                f"--gpu-type {self.gpu_type}: on {self.target} it is a name like "
                f"{GPU_TYPES[self.target]}."
            )
        data, lists = job.settings.data, job.settings.completion.files
        check_inputs([*job.inputs, *data.validation, *data.test, *lists])
        if (encoder := job.settings.model.encoder) and encoder.startswith(GCS):
            raise InputError(f"--encoder {encoder}: name a model, or a folder in the container.")
        if encoder and Path(encoder).expanduser().is_dir():
            check_inputs([encoder])
        for path in job.inputs:
            if PurePosixPath(path).is_relative_to(job.workspace):
                raise InputError(f"{path} is inside the workspace, which is never read as input.")
        check_workspace(job.workspace, self.target, [volume.path for volume in self.volumes])


def require_extra() -> None:
    if not find_spec("kfp"):
        raise InputError(
            "`textmill deploy` needs kfp. Install textmill with the extra `platforms`."
        )


def check_inputs(paths: list[str]) -> None:
    """Only their form: they need not exist on this machine."""
    for path in paths:
        if not path.startswith(("/", GCS, tfds.PREFIX)):
            raise InputError(
                f"{path}: a container cannot read that. Name a gs:// path, tfds:NAME, or an "
                "absolute path in the image or on a volume."
            )


def check_workspace(workspace: str, target: Target, mounts: list[str]) -> None:
    to_path(workspace)
    refuse_wildcards(workspace)
    if not workspace.startswith(GCS) and not any(
        map(PurePosixPath(workspace).is_relative_to, mounts)
    ):
        otherwise = ", or a path on a --volume" if target == "kubeflow" else ""
        raise InputError(
            f"The workspace {workspace} would vanish with its container. "
            f"Name a gs:// path{otherwise}."
        )
