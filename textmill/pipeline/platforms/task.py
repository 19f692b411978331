"""A container's entry point: TFX's own, with what it lacks on Kubeflow, and the run's ending."""

import argparse
import json
import logging
import os
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from textmill.models.gpu_process import reserve_gpus
from textmill.pipeline.ending import conclude
from textmill.pipeline.platforms.changes import PLAN, PLAN_INPUT, announce, fail
from textmill.pipeline.platforms.retry import VERDICT_INPUT, retry_follows
from textmill.report.data import load_report_data
from textmill.schemas import events
from textmill.schemas.errors import TextmillError
from textmill.schemas.job import Job
from textmill.schemas.summary import RunSummary
from textmill.storage.paths import to_path
from textmill.workarounds.beam_cancel import cancelling_jobs
from textmill.workarounds.slow_imports import import_tfx
from textmill.workspace.layout import Workspace


class _Ending(logging.Handler):
    summary: RunSummary | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if isinstance(event := events.parse(record.getMessage()), events.Ended):
            self.summary = event.summary


def _adapt(invocation: dict[str, Any], declared: dict[str, Any], copies: list[str]) -> None:
    inputs, outputs = (invocation[side]["artifacts"] for side in ("inputs", "outputs"))
    outputs.pop("executor-logs", None)  # Kubeflow's own, of a type that TFX cannot import
    for name, listed in inputs.items():  # Kubeflow forgets an artifact's type between steps
        listed["artifacts"][0]["type"] = declared["artifacts"][name]["artifactType"]
    for side, name, path in (copy.split(":", 2) for copy in copies):
        invocation[side]["artifacts"][name]["artifacts"][0]["uri"] = path
    for listed in outputs.values():  # TFX's local runner makes these, and the platforms don't
        to_path(listed["artifacts"][0]["uri"]).mkdir(parents=True, exist_ok=True)


def _execute(arguments: argparse.Namespace, invocation: dict[str, Any], beam: list[str]) -> None:
    import_tfx()
    from tfx.orchestration.kubeflow.v2.container import kubeflow_v2_run_executor

    outputs = invocation["outputs"]
    uris = {name: listed["artifacts"][0]["uri"] for name, listed in outputs["artifacts"].items()}
    _adapt(invocation, json.loads(arguments.json_serialized_inputs_spec_args), arguments.copy)
    arguments.json_serialized_invocation_args = json.dumps(invocation)
    reserve_gpus()
    with cancelling_jobs():
        kubeflow_v2_run_executor.main((arguments, beam))
    if arguments.copy:  # the launcher uploads each output to the address that is reported here
        file = Path(outputs["outputFile"])
        reported = json.loads(file.read_bytes())
        for name, listed in reported["artifacts"].items():
            listed["artifacts"][0]["uri"] = uris[name]
        file.write_text(json.dumps(reported))


def _conclude(job: Job, summary: RunSummary) -> int:
    corpus = load_report_data(Workspace(job.workspace)).corpus  # it can be newer than `changes`
    log = Path(tempfile.gettempdir(), f"run-{datetime.now(UTC):%Y%m%d-%H%M%S}.log")
    try:
        conclude(job, summary, corpus.fingerprint if corpus else None, log, events.emit)
    except TextmillError as error:
        return fail(error, job.workspace)
    if log.exists():  # why there is no report; the file goes with the container
        print(log.read_text(errors="replace"), file=sys.stderr)
    return announce(summary)


def main() -> int:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--executor_class_path", required=True)
    parser.add_argument("--json_serialized_invocation_args", required=True)
    parser.add_argument("--json_serialized_inputs_spec_args", required=True)
    parser.add_argument("--copy", action="append", default=[], metavar="SIDE:ARTIFACT:PATH")
    arguments, beam = parser.parse_known_args()
    invocation = json.loads(arguments.json_serialized_invocation_args)
    planned = invocation["inputs"]["artifacts"].pop(PLAN_INPUT)["artifacts"][0]
    invocation["inputs"]["artifacts"].pop(VERDICT_INPUT, None)
    job, ending = Job.model_validate_json(planned["metadata"][PLAN]), _Ending()
    events.LOGGER.handlers += [ending, logging.StreamHandler()]
    events.LOGGER.propagate = False
    try:
        _execute(arguments, invocation, beam)
    except KeyboardInterrupt as interruption:
        notes = getattr(interruption, "__notes__", [])
        return fail(TextmillError(" ".join(["The run was stopped.", *notes])), job.workspace)
    except TextmillError as error:
        if not isinstance(event := events.event_of(error), events.Ended):
            return fail(error, job.workspace)
        return _conclude(job, event.summary)
    if ending.summary is None:
        return 0
    output = to_path(invocation["outputs"]["outputFile"])
    if retry_follows(reported := output.read_bytes()):
        print(f"{ending.summary.reason} Trying a start from scratch.")
        return 0
    code = _conclude(job, ending.summary)
    if job.purge:  # which took this file too, and Vertex AI has yet to read it
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(reported)
    return code


if __name__ == "__main__":
    code = main()
    sys.stdout.flush()
    os._exit(code)  # unloading TensorFlow takes seconds and saves nothing
