"""Starts runs on Vertex AI Pipelines, through Google's client."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from google.api_core.exceptions import Forbidden, GoogleAPIError
from google.auth.exceptions import GoogleAuthError
from google.cloud import aiplatform
from google.cloud.storage import Client

from textmill.pipeline.platforms.client import Connection, already_scheduled
from textmill.pipeline.platforms.spec import Spec, artifact_root, run_name
from textmill.schemas.errors import InputError
from textmill.storage.filesystem import GCS


def submit(spec: Spec, parameters: dict[str, Any], connection: Connection) -> str:
    with _opened(spec, parameters, connection) as job:
        job.submit(service_account=connection.service_account)
        return job.resource_name


def schedule(spec: Spec, parameters: dict[str, Any], connection: Connection, cron: str) -> str:
    name = run_name(parameters["workspace"])
    with _opened(spec, parameters, connection) as job:
        for other in aiplatform.PipelineJobSchedule.list(filter=f'display_name="{name}"'):
            if other.gca_resource.state.name == "ACTIVE":
                raise already_scheduled(other.resource_name, parameters["workspace"])
        return job.create_schedule(
            cron=cron,
            display_name=name,
            max_concurrent_run_count=1,  # this limits only how many start at once
            max_concurrent_active_run_count=1,
            service_account=connection.service_account,
        ).resource_name


@contextmanager
def _opened(spec: Spec, parameters: dict[str, Any], connection: Connection) -> Iterator[Any]:
    if connection.namespace:
        raise InputError("--namespace is for Kubeflow, and this spec is for Vertex AI.")
    if not (connection.project and connection.region):
        raise InputError("Vertex AI needs --project and --region.")
    try:
        aiplatform.init(
            project=connection.project,
            location=connection.region,
            api_endpoint=connection.endpoint,
            api_transport="rest",
        )
    except ValueError:
        raise InputError(f"--region {connection.region}: Vertex AI has no such region.") from None
    try:
        _require_bucket(parameters["workspace"], connection.project)
        with spec.as_file() as file:
            yield aiplatform.PipelineJob(
                display_name=run_name(parameters["workspace"]),
                template_path=file,
                pipeline_root=artifact_root(parameters["workspace"]),
                parameter_values=parameters,
                enable_caching=False,
            )
    except GoogleAuthError:
        raise InputError(
            "Google's credentials are missing or have expired. "
            "Run `gcloud auth application-default login`."
        ) from None
    except GoogleAPIError as error:
        raise InputError(f"Vertex AI refused the request: {error!s:.500}") from None
    except OSError:
        raise InputError("Vertex AI does not answer. Check the network, and --endpoint.") from None


def _require_bucket(workspace: str, project: str) -> None:
    """`PipelineJob.submit` would create a missing one, in which a push may not delete."""
    name = workspace.removeprefix(GCS).partition("/")[0]
    client = Client(project, aiplatform.initializer.global_config.credentials)
    with suppress(Forbidden):  # it exists, and only the steps need access to it
        if not client.bucket(name).exists():
            raise InputError(f"There is no bucket {GCS}{name}. Check the workspace, or create it.")
