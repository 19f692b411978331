"""What runs leave on a platform is pruned, and purged or named."""

import uuid

from textmill.workspace.artifacts import purge_artifacts, record_run
from textmill.workspace.layout import Workspace


def leave(bucket, home, folder, below="changes_1/plan"):
    """A run's first step, and a later one's copy of the corpus."""
    record_run(home, f"{folder}/{below}")
    if folder.startswith("gs://corpus/"):
        bucket.objects[f"{folder.removeprefix('gs://corpus/')}/example-gen/examples/0"] = b"text"


def copies(bucket):
    return sorted(name for name, content in bucket.objects.items() if content == b"text")


def test_vertex_ais_are_pruned_and_then_purged_with_those_of_an_earlier_release(bucket):
    home = Workspace("gs://corpus/w")
    for night in range(4):
        leave(bucket, home, f"gs://corpus/w/pipelines/42/textmill-{night}")
    assert [name.split("/")[3] for name in copies(bucket)] == ["textmill-2", "textmill-3"]

    others = ["w/beam/notes", "w/pipelines/42/another-1/step/examples/0"]
    for name in [*others, "w/pipelines/42/textmill-old/a/b/0", "w/beam/beamapp-root-1/pipeline.pb"]:
        bucket.objects[name] = b"text"
    assert purge_artifacts(home) == []
    assert copies(bucket) == others


def test_kubeflows_are_deleted_in_a_bucket_and_named_elsewhere(bucket, tmp_path):
    home, stores = Workspace(tmp_path), ["minio://mlpipeline/v2", "gs://absent", "gs://corpus/kfp"]
    folders = [f"{store}/textmill/{uuid.uuid4()}" for store in [*stores, stores[0], stores[2]]]
    for folder in folders:
        leave(bucket, home, folder, f"changes/{uuid.uuid4()}/plan")
    assert [folders[4].split("/")[-1] in name for name in copies(bucket)] == [True]
    for _ in range(2):
        assert purge_artifacts(home) == [folders[0], folders[1], folders[3]]
    assert copies(bucket) == []


def test_a_listed_folder_that_is_no_runs_is_left_alone(tmp_path):
    home = Workspace(tmp_path / "workspace")
    home.create()
    listed = [str(tmp_path), str(home.pipelines), f"{home.pipelines}/../textmill-1"]
    (home.path / "textmill-1").mkdir()
    home.artifact_list.write_text("\n".join(listed))
    assert purge_artifacts(home) == listed
    assert home.pipelines.exists() and (home.path / "textmill-1").exists()
