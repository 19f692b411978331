"""Setting versions aside, deleting them and keeping count, on a disk and in a bucket."""

import os
import shutil

import pytest

from tests.workspace.tiny_versions import FILES, contents, push
from textmill.schemas.errors import InputError
from textmill.storage.paths import remove_tree
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions

pytestmark = pytest.mark.xdist_group("gcs")


class Disk:
    def __init__(self, folder):
        self.path = folder / "workspace"

    def state(self):
        found = self.path.rglob("*")
        return {str(p.relative_to(self.path)): p.is_file() and p.read_bytes() for p in found}

    def files(self):
        return [name for name, content in self.state().items() if content is not False]

    def restore(self, state):
        shutil.rmtree(self.path)
        for name, content in sorted(state.items()):
            (self.path / name).parent.mkdir(exist_ok=True)
            if content is False:
                (self.path / name).mkdir()
            else:
                (self.path / name).write_bytes(content)

    def moments(self, change):
        """Each state that a kill during `change` could leave."""
        states = []

        def recording(call):
            def recorded(*args, **options):
                call(*args, **options)
                states.append(self.state())

            return recorded

        with pytest.MonkeyPatch.context() as patch:
            for name in ("rename", "replace", "unlink", "rmdir"):
                patch.setattr(os, name, recording(getattr(os, name)))
            change()
        return states


class Bucket:
    path = "gs://corpus/workspace"

    def __init__(self, server):
        self.server = server

    def files(self):
        return [name.removeprefix("workspace/") for name in self.server.objects]

    def restore(self, state):
        self.server.objects, self.server.written = dict(state), {}  # the lock has run out

    def moments(self, change):
        self.server.history = []
        change()
        return self.server.history[:]


@pytest.fixture(params=["disk", "bucket"])
def store(request, tmp_path):
    return Disk(tmp_path) if request.param == "disk" else Bucket(request.getfixturevalue("bucket"))


@pytest.fixture
def versions(store):
    """With 1, 2 and 3."""
    found = Versions(Workspace(store.path))
    found.workspace.create()
    for _ in range(3):
        push(found)
    return found


def folders(store, parent="serving"):
    return sorted(contents(store.files(), parent))


def write(versions, name, content=b"left"):
    path = versions.workspace.path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


@pytest.mark.parametrize("withdrawn", [False, True])
def test_a_version_that_is_set_aside_is_never_lost_or_in_two_states(store, versions, withdrawn):
    if withdrawn:
        versions.roll_back()
    for moment in store.moments(lambda: versions.set_aside(3)):
        store.restore(moment)
        assert (3 in versions.all()) != (3 in versions.damaged())
        with versions.exclusively():
            versions.set_aside(3)
        assert contents(store.files(), "serving") == dict.fromkeys(["1", "2", "damaged-3"], FILES)
    assert versions.damaged() == {3: versions.workspace.serving / "damaged-3"}
    assert (list(versions.all()), versions.serving(), versions.held_back()) == ([1, 2], 2, [])
    with pytest.raises(InputError, match="Version 3 is damaged"):
        versions.roll_back(3)
    with pytest.raises(InputError, match="no version 9"):
        versions.set_aside(9)
    versions.workspace.last_version.unlink()
    assert versions.next_number() == 4


def test_a_damaged_version_is_pruned_in_its_turn_and_displaces_none(store, versions):
    (versions.live()[3] / "assets.extra" / "model-card.json").unlink()
    versions.set_aside(3)
    kept = []
    for _ in range(3):
        push(versions)
        versions.prune(keep=3)
        kept.append(folders(store))
    assert kept == [["1", "2", "4", "damaged-3"], ["2", "4", "5", "damaged-3"], ["4", "5", "6"]]
    assert folders(store, "ledgers") == ["4", "5", "6"]


def test_a_deletion_that_is_killed_is_finished_by_the_next(store, versions):
    for _ in range(3):
        push(versions)
    versions.set_aside(6)
    versions.roll_back(4)
    write(versions, "serving/3/notes.txt")
    write(versions, "serving/pruned-1/variables/variables.index")
    write(versions, "serving/staging-7/variables/variables.index")
    write(versions, "ledgers/7/hashes")
    write(versions, "last-version", b"5")  # as after a push that was killed at its very end
    (versions.workspace.serving / "1" / "saved_model.pb").unlink()

    def delete():
        """As a caller would, who knows only the versions that are still there."""
        with versions.exclusively():
            versions.delete({*versions.all(), *versions.damaged()} - {2, 4})

    for moment in store.moments(delete)[:: 3 if versions.workspace.in_bucket else 1]:
        store.restore(moment)
        serving = contents(store.files(), "serving")
        assert all(serving[path.name] >= FILES for n, path in versions.all().items() if n > 1)
        assert (versions.serving(), versions.next_number()) == (4, 7)
        delete()
        assert contents(store.files(), "serving") == {"2": FILES, "4": FILES}
        assert folders(store, "ledgers") == ["2", "4"]
    assert push(versions) == 7


def test_the_served_version_is_not_deleted(store, versions):
    with pytest.raises(InputError, match="3 is served"):
        versions.delete([2, 3])
    assert folders(store) == ["1", "2", "3"]


@pytest.mark.parametrize("content", [b"", b"\0\0\0", b"\xff3", b"three"])
def test_a_garbled_counter_stops_nothing_and_frees_no_number(store, versions, content):
    remove_tree(versions.live()[3])
    write(versions, "last-version", content)
    assert push(versions) == 4
    assert (folders(store), versions.workspace.last_version.read_bytes()) == (["1", "2", "4"], b"4")


def test_a_deletion_that_fails_says_so(tmp_path, monkeypatch):
    versions = Versions(Workspace(tmp_path))
    versions.workspace.create()
    push(versions), push(versions)

    def refuse(*args, **options):
        raise PermissionError

    monkeypatch.setattr(os, "unlink", refuse)
    with versions.exclusively(), pytest.raises(InputError, match="cannot be deleted"):
        versions.delete([1])
