"""Beam's options for each engine."""

from collections.abc import Iterator
from typing import Any

from textmill.runtime.beam_options import LOCAL_RUNNER, parse, validate
from textmill.schemas.errors import InputError
from textmill.schemas.job import Job
from textmill.storage.filesystem import GCS
from textmill.workarounds.tfdv_import import IMPORT_TFX_FIRST

# With no image named, TFX packages itself for remote workers before every Beam job.
_NO_IMAGE = "unused"
_COMMON = [
    IMPORT_TFX_FIRST,
    "--no_pipeline_type_check",  # of TFX's own transforms, again in every run
    "--no_save_main_session",  # Dataflow would pickle whatever program started the pipeline
]


def beam_options(job: Job) -> list[str]:
    """Raises InputError if the engine lacks something, or Beam would refuse them."""
    beam = job.settings.beam
    runner, chosen = _ENGINES[beam.engine](job)
    chosen["sdk_container_image"] = beam.image or _NO_IMAGE
    flags = [f"--{name}={value}" for name, value in chosen.items() if value]
    options = [runner, *_COMMON, *flags, *job.beam_args]
    if beam.engine != "local" or job.beam_args:  # the usual run needn't wait to import Beam
        if missing := list(_missing(parse(options), job)):
            raise InputError(f"beam.engine={beam.engine} needs {'; '.join(missing)}.")
        validate(options)
    return options


def _local(job: Job) -> tuple[str, dict[str, Any]]:
    workers = job.settings.beam.workers or 1
    several = {"direct_running_mode": "multi_processing", "direct_num_workers": workers}
    return LOCAL_RUNNER, several if workers > 1 else {}


def _flink(job: Job) -> tuple[str, dict[str, Any]]:
    beam = job.settings.beam
    return "--runner=FlinkRunner", {
        "flink_master": beam.flink_master,
        "parallelism": beam.workers,
        "environment_type": "EXTERNAL" if beam.worker_pool else "DOCKER",
        "environment_config": beam.worker_pool or beam.image,
        "sdk_location": "container",
    }


def _dataflow(job: Job) -> tuple[str, dict[str, Any]]:
    beam = job.settings.beam
    return "--runner=DataflowRunner", {
        "project": beam.project,
        "region": beam.region,
        "max_num_workers": beam.workers,
        "temp_location": f"{job.workspace.rstrip('/')}/beam",
        "sdk_location": "container",
    }


_ENGINES = {"local": _local, "flink": _flink, "dataflow": _dataflow}


def _missing(options: dict[str, Any], job: Job) -> Iterator[str]:
    """Judged on the parsed options, since --beam-arg can give any of them."""
    if job.settings.beam.engine == "flink":
        local = _local_inputs(job) + [job.workspace] * (not job.workspace.startswith(GCS))
        if options["flink_master"] == "[auto]" and not options["job_endpoint"]:
            yield "beam.flink_master, the cluster's REST address"
        if options["environment_type"] != "LOOPBACK" and not options["environment_config"]:
            ways = "beam.worker_pool" if local else "beam.worker_pool or beam.image"
            yield f"{ways}, to bring textmill to the workers"
        # Beam's DockerEnvironmentFactory mounts no folder of the task manager's in them.
        elif options["environment_type"] == "DOCKER" and local:
            yield f"beam.worker_pool, since the containers of beam.image cannot see {local[0]}"
    if job.settings.beam.engine == "dataflow":
        yield from (f"beam.{name}" for name in ("project", "region") if not options[name])
        if options["sdk_container_image"] == _NO_IMAGE:
            yield "beam.image, to bring textmill to the workers"
        if not job.workspace.startswith(GCS):
            yield f"a {GCS} workspace, where {job.workspace} is local"
        elif not options["temp_location"].startswith(GCS):  # or Beam would create a bucket
            yield f"a {GCS} --temp_location"
        if local := _local_inputs(job):
            yield f"{GCS} input, where {local[0]} is local"


def _local_inputs(job: Job) -> list[str]:
    paths = [*job.inputs, *job.settings.data.validation, *job.settings.data.test]
    return [path for path in paths if not path.startswith(GCS)]
