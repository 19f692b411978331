from types import SimpleNamespace

from tests.server import push_copy
from textmill.serving import follower
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions


def test_a_version_that_failed_to_load_is_tried_again(writer, tmp_path, monkeypatch):
    outages, said = [], []

    def load(path):
        if outages:
            raise outages.pop()
        return SimpleNamespace(version=int(path.name))

    monkeypatch.setattr(follower, "PooledServable", load)
    monkeypatch.setattr(follower, "RETRY_SECONDS", 0)
    push_copy(writer.workspace, tmp_path)
    following = follower.Follower(Versions(Workspace(tmp_path)), said.append)
    push_copy(writer.workspace, tmp_path)
    outages += [OSError("no route")] * 2
    for _ in range(4):
        following.refresh()
    assert [message[:23] for message in said] == [
        "Still serving version 1",
        "Now serving version 2.",
    ]
