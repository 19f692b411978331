import errno
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from textmill.schemas.errors import InputError
from textmill.workspace.formats import read_card
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions


@pytest.fixture
def shelf(writer, tmp_path):
    """The serving directory, and a function that pushes the next version to it."""
    home = Workspace(tmp_path / "workspace")
    home.create()
    versions, model = Versions(home), writer.workspace / "serving" / "1"

    def push(check=read_card):
        card = read_card(model).model_copy(update={"version": versions.next_number()})
        return versions.push(model, card, check)

    return home, versions, push


def names(home):
    return sorted(path.name for path in home.serving.iterdir())


def test_a_version_is_checked_under_a_name_that_servers_skip(shelf):
    home, _, push = shelf
    seen = []
    push(check=lambda path: seen.extend(names(home)))
    assert (seen, names(home)) == (["staging-1"], ["1"])


def test_a_failed_push_leaves_nothing(shelf):
    home, _, push = shelf

    def fail(path):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        push(check=fail)
    assert names(home) == []
    assert push().name == "1"


def test_rollback_destroys_nothing_and_can_be_undone(shelf):
    home, versions, push = shelf
    for _ in range(3):
        push()
    assert versions.roll_back(1) == 1
    assert (names(home), versions.held_back()) == (["1", "withdrawn-2", "withdrawn-3"], [2, 3])
    with pytest.raises(InputError, match="no version before 1"):
        versions.roll_back()
    with pytest.raises(InputError, match="versions are 1, 2, 3"):
        versions.roll_back(9)
    assert versions.roll_back(3) == 3
    assert (versions.serving(), versions.held_back()) == (3, [])


def test_numbers_are_never_reused(shelf, tmp_path):
    _, _, push = shelf
    push().rename(tmp_path / "taken away")
    assert push().name == "2"


def test_pruning_spares_the_predecessor_and_what_is_not_ours(shelf):
    home, versions, push = shelf
    for _ in range(5):
        push()
    (home.serving / "1" / "notes.txt").touch()
    (home.serving / "0").mkdir()
    versions.roll_back(2)
    push()
    versions.prune(keep=2)
    assert names(home) == ["0", "2", "6", "pruned-1", "withdrawn-5"]
    assert [path.name for path in (home.serving / "pruned-1").iterdir()] == ["notes.txt"]


def test_a_second_writer_waits_for_the_first(shelf):
    _, versions, push = shelf

    def claim():
        with versions.exclusively():
            return versions.claim_number()

    with ThreadPoolExecutor() as pool:
        with versions.exclusively():
            second = pool.submit(claim)
            assert not wait([second], timeout=0.2).done
            push()
        assert second.result() == 2
