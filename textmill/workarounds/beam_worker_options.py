"""Beam's local runner gives its workers none of the job's options, and so no plugins to import."""

from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner.fn_runner import FnApiRunner
from apache_beam.runners.portability.portable_runner import JobServiceHandle


def give_workers_options(runner: FnApiRunner, options: PipelineOptions) -> None:
    chosen = JobServiceHandle.encode_pipeline_options(options.get_all_options(drop_default=True))
    runner._provision_info.provision_info.pipeline_options.CopyFrom(chosen)
