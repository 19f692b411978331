"""A compiled spec as a file, and the runs that are asked of it."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from textmill.pipeline.platforms.deployment import Target, check_inputs, check_workspace
from textmill.schemas.errors import InputError
from textmill.schemas.job import short_hash

DESCRIPTIONS: dict[Target, str] = {
    "kubeflow": "textmill on Kubeflow Pipelines",
    "vertex": "textmill on Vertex AI",
}


def artifact_root(workspace: str) -> str:
    return f"{workspace.rstrip('/')}/pipelines"


def run_name(workspace: str) -> str:
    """The same for every run on one workspace, so that a second schedule can be noticed."""
    return f"textmill-{short_hash(workspace.rstrip('/'))[:8]}"


class Spec(NamedTuple):
    pipeline: dict[str, Any]
    platform: dict[str, Any]  # Kubernetes's own settings, in a second document

    @classmethod
    def read(cls, path: Path) -> "Spec":
        try:
            pipeline, *rest = yaml.safe_load_all(path.read_bytes())
            spec = cls(pipeline, rest[0] if rest else {})
            spec.parameters([], None)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. Check the path.") from None
        except (yaml.YAMLError, ValueError, LookupError, TypeError):
            raise InputError(f"{path} was not written by `textmill deploy compile`.") from None
        return spec

    def write(self, path: Path) -> None:
        if path.suffix != ".json":
            # Through JSON, or YAML would write shared parts as aliases.
            text = yaml.safe_dump_all(json.loads(json.dumps([part for part in self if part])))
        elif self.platform:
            raise InputError(f"--output {path}: a spec with volumes is two documents. Use .yaml.")
        else:
            text = json.dumps(self.pipeline, indent=2, sort_keys=True)
        try:
            path.write_text(text, encoding="utf-8")
        except OSError as error:
            raise InputError(f"Cannot write to {path}: {error.strerror}.") from None

    @contextmanager
    def as_file(self) -> Iterator[str]:
        """The clients take only a path, and kfp's only one that ends in .yaml."""
        with tempfile.NamedTemporaryFile(suffix=".yaml") as file:
            self.write(Path(file.name))
            yield file.name

    @property
    def target(self) -> Target:
        targets = {description: target for target, description in DESCRIPTIONS.items()}
        return targets[self.pipeline["pipelineInfo"]["description"]]

    def parameters(
        self,
        inputs: list[str],
        workspace: str | None,
        accept: bool = False,
        force: bool = False,
        purge: bool = False,
    ) -> dict[str, Any]:
        """A run's parameters. What isn't given is as it was compiled."""
        declared = self.pipeline["root"]["inputDefinitions"]["parameters"]
        inputs = inputs or json.loads(declared["inputs"]["defaultValue"])
        workspace = workspace or declared["workspace"]["defaultValue"]
        check_inputs(inputs)
        check_workspace(workspace, self.target, self._mount_paths())
        flags = {"accept": int(accept), "force": int(force), "purge": int(purge)}
        return {"inputs": json.dumps(inputs), "workspace": workspace, **flags}

    def _mount_paths(self) -> list[str]:
        if not self.platform:
            return []
        executors = self.platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"]
        return [
            mount["mountPath"] for one in executors.values() for mount in one.get("pvcMount", [])
        ]
