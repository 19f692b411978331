"""Beam's job server reports a Flink job as cancelled, and leaves it running.

Its `JobInvocation.cancel` only interrupts the thread that waits for the job, in
`FlinkPipelineRunner`. So the cluster is asked through its own REST API.
"""

import json
import time
import uuid
from collections.abc import Callable
from functools import partial
from urllib.request import Request, urlopen

from apache_beam.options.pipeline_options import (
    FlinkRunnerOptions,
    GoogleCloudOptions,
    PipelineOptions,
)
from apache_beam.runners.portability.flink_runner import MAGIC_HOST_NAMES, FlinkRunner

_SECONDS_TO_APPEAR, _TIMEOUT = 15, 4
_ENDED = ("FINISHED", "FAILED", "CANCELED")


def flink_canceller(options: PipelineOptions) -> Callable[[], None] | None:
    """None if no cluster is named. Flink chooses a job's id, so this gives it a name of its own."""
    flink, named = options.view_as(FlinkRunnerOptions), options.view_as(GoogleCloudOptions)
    if flink.flink_master in MAGIC_HOST_NAMES or flink.flink_submit_uber_jar:
        return None
    named.job_name = f"{named.job_name or 'textmill'}-{uuid.uuid4().hex[:12]}"
    return partial(_cancel, FlinkRunner.add_http_scheme(flink.flink_master), named.job_name)


def _cancel(master: str, name: str) -> None:
    deadline = time.monotonic() + _SECONDS_TO_APPEAR
    while time.monotonic() < deadline:  # the job server may still be translating the job
        with urlopen(f"{master}/jobs/overview", timeout=_TIMEOUT) as answer:
            job = next((job for job in json.load(answer)["jobs"] if job["name"] == name), None)
        if job:
            if job["state"] not in _ENDED:
                request = Request(f"{master}/jobs/{job['jid']}?mode=cancel", method="PATCH")
                urlopen(request, timeout=_TIMEOUT).close()
            return
        time.sleep(0.2)
    raise TimeoutError(f"Flink has no job {name}.")
