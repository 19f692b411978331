"""The first step on a platform: ends the run at once, without TFX, if it would repeat another.

Its artifact holds no file. Its metadata says whether the other steps run, and gives them the job.
"""

import json
import sys
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter, ValidationError

from textmill.corpus.discovery import find_sources
from textmill.corpus.word_lists import fingerprint_with_lists
from textmill.pipeline.removed_text import begin_purge
from textmill.schemas.errors import BusyError, InputError, RejectedError, TextmillError
from textmill.schemas.job import Job, run_key
from textmill.schemas.settings import Settings
from textmill.schemas.summary import RunSummary
from textmill.storage.paths import to_path
from textmill.workspace.artifacts import record_run
from textmill.workspace.damage import set_aside_damaged
from textmill.workspace.history import record_end, record_start
from textmill.workspace.housekeeping import tidy
from textmill.workspace.last_run import known_outcome
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions

PLAN = "plan"
PLAN_INPUT = f"_changes.{PLAN}"  # TFX's name for it in each step whose condition reads it


def announce(summary: RunSummary) -> int:
    """Print the summary in the step's log, and give the exit code. A rejection fails the run."""
    print(summary.model_dump_json(), flush=True)
    if summary.status != "rejected":
        return 0
    print(f"Rejected: {summary.reason}", file=sys.stderr)
    return RejectedError.exit_code


def fail(error: TextmillError, workspace: str) -> int:
    print(f"Error: {error}", file=sys.stderr)
    with suppress(TextmillError):  # the workspace itself may be the fault
        if not isinstance(error, BusyError) and (home := Workspace(workspace)).status.exists():
            record_end(home, "failed", str(error))
    return error.exit_code


def _job(parameters: dict[str, Any]) -> Job:
    try:
        inputs = TypeAdapter(list[str]).validate_json(parameters["inputs"])
    except ValidationError:
        raise InputError('The parameter `inputs` must be a list, like ["gs://a/b"].') from None
    return Job(
        inputs=inputs,
        workspace=parameters["workspace"],
        settings=Settings.model_validate_json(parameters["settings"]),
        accept=bool(parameters["accept"]),
        purge=bool(parameters["purge"]),
    )


def _decide(parameters: dict[str, Any], artifact: str) -> tuple[Job, RunSummary | None]:
    job = _job(parameters)
    home = Workspace(job.workspace)
    sources = find_sources(job.inputs, job.settings, job.workspace)
    key = run_key(fingerprint_with_lists(sources, job.settings), job.settings)
    home.require_writable()
    home.create()
    if (versions := Versions(home)).leftovers():
        with versions.exclusively():  # clears them away, even on a night with nothing to push
            print("Cleared up after a push or rollback that was killed.")
    for note in set_aside_damaged(versions):
        print(note)
    if known := known_outcome(home, key, job.accept, bool(parameters["force"]) or job.purge):
        record_end(home, known.status, known.reason, key)
    else:
        record_start(home)
        tidy(home)
        record_run(home, artifact)
        if job.purge:
            begin_purge(home)
    return job, known


def main(executor_input: str) -> int:
    invocation = json.loads(executor_input)
    parameters = invocation["inputs"]["parameterValues"]
    artifact = invocation["outputs"]["artifacts"][PLAN]["artifacts"][0]
    try:
        job, known = _decide(parameters, artifact["uri"])
    except TextmillError as error:
        return fail(error, parameters["workspace"])
    artifact["metadata"] = {"changed": int(known is None), PLAN: job.model_dump_json()}
    output = to_path(invocation["outputs"]["outputFile"])
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(json.dumps({"artifacts": {PLAN: {"artifacts": [artifact]}}}))
    return announce(known) if known else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
