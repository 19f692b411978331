"""Starts Beam workers for a Flink task manager, on a machine that has textmill as a package.

Run `python -m textmill.pipeline.worker_pool PORT` beside each task manager. Beam's own pool
listens on every interface, and gives its workers the job's options only inside Beam's image.
"""

import os
import signal
import subprocess
import sys

import grpc
from apache_beam.portability.api import beam_fn_api_pb2 as api
from apache_beam.portability.api import beam_provision_api_pb2, beam_provision_api_pb2_grpc
from apache_beam.runners.worker.worker_pool_main import BeamFnExternalWorkerPoolServicer
from google.protobuf import json_format, text_format

from textmill.serving.beam_runner import WORKER_COMMAND


class _Pool(BeamFnExternalWorkerPoolServicer):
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


def main(port: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    address, server = _Pool.start(use_process=True, port=int(port), host="localhost")
    print(address, flush=True)
    server.wait_for_termination()


if __name__ == "__main__":
    main(*sys.argv[1:])
