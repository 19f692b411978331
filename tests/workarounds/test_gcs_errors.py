"""When a `needed` test fails, the library has been mended: delete the workaround."""

import logging

import pytest
from gcsfs.core import GCSFileSystem

from tests.gcs import Fault
from textmill.storage.filesystem import filesystem

pytestmark = pytest.mark.xdist_group("gcs")
FORBIDDEN = "gs://private/file"


def test_it_is_needed(bucket, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("gcsfs"), "filters", [])
    store = GCSFileSystem(use_listings_cache=False)
    bucket.fault = Fault(0, 401)
    with pytest.raises(Exception, match="Injected"):
        store.cat_file("gs://corpus/file")
    assert "Traceback" in caplog.text
    assert not store.isfile(FORBIDDEN) and not store.isdir(FORBIDDEN)


def test_only_not_found_means_no(bucket):
    store, bucket.objects = filesystem(FORBIDDEN), {"folder/file": b""}
    paths = [f"gs://corpus/{name}" for name in ("", "folder", "folder/file", "absent")]
    assert [store.isfile(path) for path in paths] == [False, False, True, False]
    assert [store.isdir(path) for path in paths] == [True, True, False, False]
    for ask in (store.isfile, store.isdir):
        with pytest.raises(OSError, match="Forbidden"):
            ask(FORBIDDEN)


def test_an_error_that_is_raised_is_not_logged_too(bucket, caplog):
    bucket.fault = Fault(0, 401)
    with pytest.raises(Exception, match="Injected"):
        filesystem(FORBIDDEN).cat_file("gs://corpus/file")
    assert not caplog.text
