"""A whole run on a real portable runner, with workers in other processes."""

import signal
import subprocess

import pytest

from tests import prism
from tests.command import COMMAND, textmill_json
from tests.faults import until
from tests.pipeline.test_engines import tokens

pytestmark = [pytest.mark.runs, prism.needs_prism]


def test_a_stopped_run_cancels_its_job_and_the_next_gives_the_local_model(writer, tmp_path):
    (tmp_path / "cluster").mkdir()
    with prism.running(tmp_path / "cluster") as cluster:
        arguments = ["run", writer.corpus, "--workspace=relative", *cluster.options]
        with subprocess.Popen(
            [*COMMAND, *arguments], cwd=tmp_path, stderr=subprocess.PIPE, text=True
        ) as run:
            until(lambda: "RUNNING" in cluster.states().values() or run.poll() is not None)
            run.send_signal(signal.SIGTERM)
            assert "Interrupted. The Beam job was cancelled." in run.stderr.read()
        assert run.returncode == 130
        until(lambda: [*cluster.states().values()] == ["CANCELLED"], seconds=30)

        summary = textmill_json(*arguments, cwd=tmp_path)
        assert sorted(cluster.states().values()) == ["CANCELLED", *["DONE"] * 4]
    assert summary["records"] == writer.summary["records"]
    assert tokens(tmp_path / "relative") == tokens(writer.workspace)
    assert summary["metrics"] == pytest.approx(writer.summary["metrics"], rel=1e-4)
