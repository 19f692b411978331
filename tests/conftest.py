import fcntl
import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple

import fsspec
import pytest
from hypothesis import settings

from tests import corpora, gcs
from tests.command import textmill

os.environ["NO_GCE_CHECK"] = "true"  # Google's libraries must not look for a metadata server
if "PYTEST_XDIST_WORKER" in os.environ:  # each has one core, so ops run in the calling thread
    os.environ |= {"TF_NUM_INTRAOP_THREADS": "1", "TF_NUM_INTEROP_THREADS": "-1"}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def bucket(monkeypatch):
    """gs://corpus, empty, for this process and those that it starts."""
    with gcs.serving() as server:
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", server.url)
        monkeypatch.setenv("FSSPEC_GS", json.dumps({"token": "anon", "endpoint_url": server.url}))
        monkeypatch.setitem(fsspec.config.conf, "gs", json.loads(os.environ["FSSPEC_GS"]))
        yield server


class Trained(NamedTuple):
    """A finished run that tests share. To change its workspace, take a copy."""

    corpus: Path
    workspace: Path
    summary: dict
    messages: str

    def copy_to(self, folder):
        corpus = shutil.copy(self.corpus, folder)
        return Path(corpus), shutil.copytree(self.workspace, folder / "workspace")


def _train_once(tmp_path_factory, name, write_corpus, *options, command=textmill):
    """Once for all of xdist's workers, whose folders share a parent."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / f"trained-{name}"
    folder.mkdir(exist_ok=True)
    corpus, workspace, result = folder / name, folder / "workspace", folder / "result.json"
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not result.exists():
            write_corpus(corpus)
            done = command("run", corpus, *options, "--workspace", workspace, "--json")
            result.write_text(json.dumps([json.loads(done.stdout), done.stderr]))
    return Trained(corpus, workspace, *json.loads(result.read_text()))


@pytest.fixture(scope="session")
def writer(tmp_path_factory):
    """A next-word model of 1,200 sentences and a chorus, with default settings."""
    lines = corpora.sentences(1200) + [corpora.CHORUS] * 100
    return _train_once(tmp_path_factory, "village.txt", lambda p: corpora.write_lines(p, lines))


@pytest.fixture(scope="session")
def critic(tmp_path_factory):
    """A classifier of 900 reviews as `good` or `bad`, with default settings."""
    rows = [*corpora.reviews(900), ("Nobody rated this one.", "")]
    return _train_once(
        tmp_path_factory, "reviews.csv", lambda p: corpora.write_table(p, rows), "--task=classify"
    )
