"""A few of the moments in `tests.faults`."""

import signal

import pytest

from tests import corpora, faults


@pytest.mark.runs
def test_a_push_that_is_killed_is_never_seen(critic, tmp_path):
    corpus, workspace = critic.copy_to(tmp_path)
    corpora.write_table(corpus, corpora.reviews(920))
    wait = faults.while_staging(workspace)
    assert faults.kill_and_recover(corpus, workspace, wait, "--task=classify")["version"] == 2


@pytest.mark.slow
def test_training_resumes_after_the_run_is_terminated(writer, tmp_path):
    assert faults.resume(*writer.copy_to(tmp_path), signal.SIGTERM)["status"] == "pushed"
