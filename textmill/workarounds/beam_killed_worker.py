"""Beam's local runner waits for ever on a worker that was killed, as for lack of memory."""

import shlex
import sys

from apache_beam.portability.api import beam_runner_api_pb2
from apache_beam.portability.python_urns import SUBPROCESS_SDK

# -P keeps the user's own files, in the current folder, from shadowing modules.
WORKER_COMMAND = [sys.executable, "-P", "-m", "apache_beam.runners.worker.sdk_worker_main"]


def pass_on_kills(pipeline: beam_runner_api_pb2.Pipeline) -> None:
    """Each worker's shell kills the job's own process, as would happen with one worker."""
    line = f"{shlex.join(WORKER_COMMAND)}; [ $? -le 128 ] || kill -KILL $PPID"
    for environment in pipeline.components.environments.values():
        if environment.urn == SUBPROCESS_SDK:
            environment.payload = line.encode()
