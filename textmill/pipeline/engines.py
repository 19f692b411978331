"""Beam's options for each engine."""

from textmill.schemas.job import LOCAL_RUNNER, Job


def beam_options(job: Job) -> list[str]:
    # With no image named, TFX packages itself for remote workers before every Beam job.
    return [LOCAL_RUNNER, "--sdk_container_image=unused", *job.beam_args]
