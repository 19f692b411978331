"""A few of the moments in `tests.faults`."""

import signal

import pytest

from tests import faults


@pytest.mark.slow
def test_a_push_that_is_killed_is_never_seen(writer, tmp_path):
    corpus, workspace = writer.copy_to(tmp_path)
    faults.add_text(corpus, 0)
    assert (
        faults.kill_and_recover(corpus, workspace, faults.while_staging(workspace))["version"] == 2
    )


@pytest.mark.slow
def test_training_resumes_after_the_run_is_terminated(writer, tmp_path):
    assert faults.resume(*writer.copy_to(tmp_path), signal.SIGTERM)["status"] == "pushed"
