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

from pydantic import TypeAdapter

from textmill.pipeline.outcome import record_outcome
from textmill.pipeline.platforms.changes import PLAN, PLAN_INPUT, announce
from textmill.pipeline.reporting import read_facts, write_report
from textmill.schemas import events
from textmill.schemas.errors import RejectedError, TextmillError
from textmill.schemas.job import Job, run_key
from textmill.schemas.summary import RunSummary
from textmill.serving.paths import to_path
from textmill.serving.startup import import_tfx
from textmill.serving.versions import Versions
from textmill.serving.workspace import Workspace

_EVENT: TypeAdapter[events.Event] = TypeAdapter(events.Event)


class _Ending(logging.Handler):
    summary: RunSummary | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if isinstance(event := _EVENT.validate_json(record.getMessage()), events.Ended):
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
    kubeflow_v2_run_executor.main((arguments, beam))
    if arguments.copy:  # the launcher uploads each output to the address that is reported here
        file = Path(outputs["outputFile"])
        reported = json.loads(file.read_bytes())
        for name, listed in reported["artifacts"].items():
            listed["artifacts"][0]["uri"] = uris[name]
        file.write_text(json.dumps(reported))


def _conclude(job: Job, summary: RunSummary) -> int:
    home = Workspace(job.workspace)
    summary.version = Versions(home).serving()
    log = Path(tempfile.gettempdir(), f"run-{datetime.now(UTC):%Y%m%d-%H%M%S}.log")
    summary.report = write_report(job, home, summary, log, events.emit)
    if log.exists():  # why there is no report; the file goes with the container
        print(log.read_text(errors="replace"), file=sys.stderr)
    if corpus := read_facts(home).corpus:  # as it was read, which can be minutes after `changes`
        key = run_key(corpus.fingerprint, job.settings)
        record_outcome(home, key, job.accept, summary)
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
    job, ending = Job.model_validate_json(planned["metadata"][PLAN]), _Ending()
    events.LOGGER.handlers += [ending, logging.StreamHandler()]
    events.LOGGER.propagate = False
    try:
        _execute(arguments, invocation, beam)
    except RejectedError as error:
        ending.summary = RunSummary(status="rejected", reason=str(error))
    except TextmillError as error:
        print(f"Error: {error}", file=sys.stderr)
        return error.exit_code
    return _conclude(job, ending.summary) if ending.summary else 0


if __name__ == "__main__":
    code = main()
    sys.stdout.flush()
    os._exit(code)  # unloading TensorFlow takes seconds and saves nothing
