"""The example in examples/, run by TFX's own runner."""

import pytest
from tfx.orchestration.local.local_dag_runner import LocalDagRunner

from examples.own_component import with_size_check
from tests import corpora
from textmill.pipeline import create_pipeline


@pytest.mark.runs
def test_a_users_component_runs_between_the_trainer_and_the_pusher(tmp_path):
    corpus = corpora.write_table(tmp_path / "reviews.csv", corpora.reviews(200))
    config, workspace = tmp_path / "textmill.yaml", tmp_path / "workspace"
    config.write_text(f"inputs: {corpus}\nworkspace: {workspace}\ntask: classify")
    with pytest.raises(ValueError, match="The model takes"):
        LocalDagRunner().run(with_size_check(create_pipeline(config=config), most_bytes=1))
    assert not any((workspace / "serving").iterdir())

    LocalDagRunner().run(with_size_check(create_pipeline(config=config), most_bytes=10**9))
    assert (workspace / "serving/1/saved_model.pb").exists()
