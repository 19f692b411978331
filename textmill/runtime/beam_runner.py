"""Beam's FnApiRunner, with its workarounds."""

from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability.api import beam_runner_api_pb2
from apache_beam.runners.portability.fn_api_runner.fn_runner import FnApiRunner, RunnerResult

from textmill.workarounds.beam_compression import no_deflating
from textmill.workarounds.beam_killed_worker import pass_on_kills
from textmill.workarounds.beam_loopback import loopback_only
from textmill.workarounds.beam_worker_options import give_workers_options


class LocalRunner(FnApiRunner):
    def run_via_runner_api(
        self, pipeline: beam_runner_api_pb2.Pipeline, options: PipelineOptions
    ) -> RunnerResult:
        give_workers_options(self, options)
        pass_on_kills(pipeline)
        with loopback_only(), no_deflating():
            return super().run_via_runner_api(pipeline, options)
