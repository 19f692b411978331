"""Beam's options, for training runs and batch jobs alike. Importing this doesn't import Beam."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from typing import Any

from textmill.schemas.errors import InputError

# Beam's default local runner would first try to download Prism.
LOCAL_RUNNER = "--runner=textmill.runtime.beam_runner.LocalRunner"


@contextmanager
def _refusals() -> Iterator[None]:
    complaint = io.StringIO()
    try:
        with redirect_stderr(complaint):
            yield
    except (SystemExit, ValueError, ImportError) as error:  # argparse prints, then exits
        cause = complaint.getvalue().partition("error: ")[2].strip() or str(error)
        raise InputError(f"Beam refused its options: {cause}") from None


def parse(arguments: Sequence[str]) -> dict[str, Any]:
    """Each option's value. Of two that disagree, the later counts."""
    from apache_beam.options.pipeline_options import PipelineOptions

    with _refusals():
        return PipelineOptions(list(arguments)).get_all_options()


def validate(arguments: Sequence[str]) -> None:
    from apache_beam.options.pipeline_options import GoogleCloudOptions, PipelineOptions
    from apache_beam.options.pipeline_options_validator import PipelineOptionsValidator
    from apache_beam.runners import create_runner

    runner = parse(arguments)["runner"]
    with _refusals():
        # Unless it is a dry run, the validator looks up Dataflow's bucket.
        options = PipelineOptions(list(arguments), dry_run=True)
        validator = PipelineOptionsValidator(options, create_runner(runner))
        cloud, errors = options.view_as(GoogleCloudOptions), []
        if validator.is_service_runner():  # or it would replace a bad name with a new bucket
            errors = validator.validate_gcs_path(cloud, "temp_location")
        if errors := errors or validator.validate():
            raise ValueError(" ".join(errors))
