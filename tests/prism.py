"""Prism, Beam's own portable runner, with textmill's pool of workers behind it."""

import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import grpc
import pytest
from apache_beam.portability.api import beam_job_api_pb2 as api
from apache_beam.portability.api import beam_job_api_pb2_grpc

PRISM = Path(sys.executable).with_name("prism")
needs_prism = pytest.mark.skipif(not PRISM.exists(), reason="`make test-runs` builds Prism")


class Prism:
    def __init__(self, endpoint, pool, channel):
        # Given a job server, FlinkRunner starts none, and so runs on whatever is behind that one.
        self.options = ["--set=beam.engine=flink", f"--set=beam.worker_pool={pool}"]
        self.options.append(f"--beam-arg=--job_endpoint={endpoint}")
        self._service = beam_job_api_pb2_grpc.JobServiceStub(channel)

    def states(self):
        jobs = self._service.GetJobs(api.GetJobsRequest(), wait_for_ready=True, timeout=30).job_info
        return {job.job_id: api.JobState.Enum.Name(job.state) for job in jobs}


@contextmanager
def running(folder):
    """The workers' current folder is not the run's, as on another machine."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    serve = [PRISM, "--serve_http=false", f"--job_port={port}", "--log_level=warn"]
    start_pool = [sys.executable, "-P", "-m", "textmill.pipeline.worker_pool", "0"]
    with (
        subprocess.Popen(serve, cwd=folder) as server,
        subprocess.Popen(start_pool, cwd=folder, stdout=subprocess.PIPE, text=True) as pool,
        grpc.insecure_channel(endpoint := f"localhost:{port}") as channel,
    ):
        try:
            yield Prism(endpoint, pool.stdout.readline().strip(), channel)
        finally:
            pool.terminate()
            server.kill()
