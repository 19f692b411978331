"""Beam's FnApiRunner, mended for workers in other processes, and spared slow compression."""

import shlex
import sys
import zlib
from contextlib import AbstractContextManager
from types import SimpleNamespace
from typing import Any
from unittest import mock

import grpc
from apache_beam.io import filesystem
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability.api import beam_runner_api_pb2
from apache_beam.portability.python_urns import SUBPROCESS_SDK
from apache_beam.runners.portability.fn_api_runner.fn_runner import FnApiRunner, RunnerResult
from apache_beam.runners.portability.portable_runner import JobServiceHandle

# -P keeps the user's own files, in the current folder, from shadowing modules.
WORKER_COMMAND = [sys.executable, "-P", "-m", "apache_beam.runners.worker.sdk_worker_main"]
# Beam waits for ever on a worker that was killed, as for lack of memory. So the worker's shell
# passes the kill on to the job's own process, which is where it would land with one worker.
_SHELL_LINE = f"{shlex.join(WORKER_COMMAND)}; [ $? -le 128 ] || kill -KILL $PPID"


def loopback_only() -> AbstractContextManager:
    """Beam serves its workers on every interface, with no password and no option to change it."""
    create = grpc.server

    def server(*arguments: Any, **options: Any) -> grpc.Server:
        made = create(*arguments, **options)
        listen = made.add_insecure_port
        made.add_insecure_port = lambda address: listen(address.replace("[::]", "localhost"))
        return made

    return mock.patch.object(grpc, "server", server)


def _no_deflating() -> AbstractContextManager:
    """Transform always writes .gz, at a level that takes longer than computing the ids does.

    Workers in other processes still deflate. Their files read the same.
    """
    storing = SimpleNamespace(**vars(zlib) | {"Z_DEFAULT_COMPRESSION": zlib.Z_NO_COMPRESSION})
    return mock.patch.object(filesystem, "zlib", storing)


class LocalRunner(FnApiRunner):
    def run_via_runner_api(
        self, pipeline: beam_runner_api_pb2.Pipeline, options: PipelineOptions
    ) -> RunnerResult:
        # The stock runner gives its workers no options, and so no plugins to import.
        chosen = JobServiceHandle.encode_pipeline_options(
            options.get_all_options(drop_default=True)
        )
        self._provision_info.provision_info.pipeline_options.CopyFrom(chosen)
        for environment in pipeline.components.environments.values():
            if environment.urn == SUBPROCESS_SDK:
                environment.payload = _SHELL_LINE.encode()
        with loopback_only(), _no_deflating():
            return super().run_via_runner_api(pipeline, options)
