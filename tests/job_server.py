"""Beam's local job service, in the place of the Flink job server and the cluster behind it.

It takes the job server's arguments, so Beam's FlinkRunner can start it as it would start Java.
"""

import argparse
import shlex
import sys
import threading

from apache_beam.portability.api import beam_job_api_pb2
from apache_beam.runners.portability import local_job_service
from apache_beam.runners.portability.fn_api_runner.worker_handlers import ExternalWorkerHandler

from textmill.workarounds.beam_loopback import loopback_only


def write_launcher(path):
    """An executable for --job_server_java_launcher."""
    path.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-P", __file__])} "$@"\n')
    path.chmod(0o755)
    return path


class _Job(local_job_service.BeamJob):
    def _invoke_runner(self):
        self.set_state(beam_job_api_pb2.JobState.RUNNING)
        options = self.pipeline_options()
        runner = local_job_service.fn_runner.FnApiRunner(provision_info=self._provision_info)
        runner._num_workers = int(options.get_all_options()["parallelism"])
        return runner.run_via_runner_api(self._pipeline_proto, options)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--job-port", type=int)
    ExternalWorkerHandler.host_from_worker = lambda _: "localhost"
    with loopback_only():
        service = local_job_service.LocalJobServicer(beam_job_type=_Job)
        service.start_grpc_server(parser.parse_known_args()[0].job_port)
        threading.Event().wait()
