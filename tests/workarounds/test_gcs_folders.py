"""When a `needed` test fails, the library has been mended: delete the workaround."""

from unittest import mock

import pytest
from upath.implementations.cloud import GCSPath

from textmill.storage.paths import to_path

FOLDER = "gs://corpus/folder"


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_it_is_needed(bucket, monkeypatch):
    bucket.objects["folder/file"] = b"mine"
    monkeypatch.setattr(to_path(FOLDER).fs, "mkdir", making := mock.Mock())
    GCSPath.rmdir(to_path(FOLDER))
    GCSPath.mkdir(to_path(FOLDER, "inner"), parents=True)
    assert bucket.objects == {}
    assert making.call_args.kwargs["create_parents"]  # with which gcsfs makes a missing bucket


def test_making_or_removing_a_folder_changes_nothing(bucket):
    bucket.objects["folder/file"] = b"mine"
    to_path(FOLDER).rmdir()
    to_path(FOLDER, "inner").mkdir(parents=True)
    assert bucket.objects == {"folder/file": b"mine"}
