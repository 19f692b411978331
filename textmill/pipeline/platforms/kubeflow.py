"""Starts runs on Kubeflow Pipelines, through kfp's client."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import kfp
from kfp_server_api import ApiException
from urllib3.exceptions import HTTPError

from textmill.pipeline.platforms.client import Connection, already_scheduled
from textmill.pipeline.platforms.spec import Spec, run_name
from textmill.schemas.errors import InputError

_EXPERIMENT = "textmill"


def submit(spec: Spec, parameters: dict[str, Any], connection: Connection) -> str:
    with _opened(spec, parameters, connection) as (client, run):
        return client.run_pipeline(**run).run_id


def schedule(spec: Spec, parameters: dict[str, Any], connection: Connection, cron: str) -> str:
    with _opened(spec, parameters, connection) as (client, run):
        named = {"operation": "EQUALS", "key": "display_name", "stringValue": run["job_name"]}
        found = client.list_recurring_runs(
            experiment_id=run["experiment_id"],
            filter=json.dumps({"predicates": [named]}),
            page_size=100,
        )
        for other in found.recurring_runs or []:
            if other.status == "ENABLED":
                raise already_scheduled(other.recurring_run_id, parameters["workspace"])
        return client.create_recurring_run(
            **run,
            cron_expression=f"0 {cron}",  # Kubeflow's first field is the second
            max_concurrency=1,
            no_catchup=True,
        ).recurring_run_id


@contextmanager
def _opened(
    spec: Spec, parameters: dict[str, Any], connection: Connection
) -> Iterator[tuple[Any, dict[str, Any]]]:
    """The client, and the arguments that a run and a recurring run share."""
    if connection.project or connection.region:
        raise InputError("--project and --region are for Vertex AI, and this spec is for Kubeflow.")
    if not connection.endpoint:
        raise InputError("Give the address of Kubeflow Pipelines' API with --endpoint.")
    try:
        with spec.as_file() as file, redirect_stdout(io.StringIO()):  # the client prints links
            client = kfp.Client(host=connection.endpoint, existing_token=connection.token)
            experiment = client.create_experiment(_EXPERIMENT, namespace=connection.namespace)
            run = {
                "experiment_id": experiment.experiment_id,
                "job_name": run_name(parameters["workspace"]),
                "pipeline_package_path": file,
                "params": parameters,
                "enable_caching": False,
                "service_account": connection.service_account,
            }
            yield client, run
    except ApiException as error:
        cause = " ".join(str(error.body or error.reason).split())
        raise InputError(f"Kubeflow refused the request ({error.status}): {cause:.500}") from None
    except (HTTPError, TimeoutError):
        raise InputError(
            f"Kubeflow Pipelines does not answer at {connection.endpoint}. "
            "Check --endpoint, and the token if it needs one."
        ) from None
