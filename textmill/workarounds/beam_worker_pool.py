"""Beam's pool of workers gives them the job's options only inside Beam's own image."""

import os
import subprocess

import grpc
from apache_beam.portability.api import beam_fn_api_pb2 as api
from apache_beam.portability.api import beam_provision_api_pb2, beam_provision_api_pb2_grpc
from apache_beam.runners.worker.worker_pool_main import BeamFnExternalWorkerPoolServicer
from google.protobuf import json_format, text_format

from textmill.workarounds.beam_killed_worker import WORKER_COMMAND


class WorkerPool(BeamFnExternalWorkerPoolServicer):
    """The base class stops a worker when the runner asks, and all of them on exit."""

    def StartWorker(self, request: api.StartWorkerRequest, _: object) -> api.StartWorkerResponse:  # noqa: N802
        with grpc.insecure_channel(request.provision_endpoint.url) as channel:
            provision = beam_provision_api_pb2_grpc.ProvisionServiceStub(channel).GetProvisionInfo(
                beam_provision_api_pb2.GetProvisionInfoRequest(),
                metadata=[("worker_id", request.worker_id)],
            )
        variables = {
            "WORKER_ID": request.worker_id,
            "PIPELINE_OPTIONS": json_format.MessageToJson(provision.info.pipeline_options),
            "CONTROL_API_SERVICE_DESCRIPTOR": text_format.MessageToString(request.control_endpoint),
            "LOGGING_API_SERVICE_DESCRIPTOR": text_format.MessageToString(request.logging_endpoint),
        }
        worker = subprocess.Popen(WORKER_COMMAND, env=os.environ | variables)
        self._worker_processes[request.worker_id] = worker
        print(f"Worker {request.worker_id} is process {worker.pid}", flush=True)
        return api.StartWorkerResponse()
