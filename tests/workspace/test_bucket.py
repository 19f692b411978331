"""A gs:// workspace through the real client, against the stand-in."""

import json
import re

import pytest

from tests.command import textmill, textmill_json
from textmill.runtime.model import load
from textmill.schemas.errors import BusyError
from textmill.serving.follower import Follower
from textmill.storage.paths import to_path
from textmill.workspace.formats import read_card
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions

pytestmark = pytest.mark.xdist_group("gcs")
URI = "gs://corpus/workspace"


@pytest.fixture
def versions(bucket):
    Workspace(URI).create()
    return Versions(Workspace(URI))


@pytest.fixture
def push(versions, writer):
    def push(model=writer.workspace / "serving" / "1", check=read_card):
        with versions.exclusively():
            card = read_card(model).model_copy(update={"version": versions.claim_number()})
            return versions.push(model, card, check)

    return push


def folders(objects):
    """The names of the files in each folder of the serving directory."""
    found = {}
    for name in objects:
        if match := re.fullmatch(r"workspace/serving/([^/]+)/(.+)", name):
            found.setdefault(match[1], set()).add(match[2])
    return found


def test_no_moment_shows_half_a_version_and_a_kill_at_any_is_recovered_from(bucket, versions, push):
    push(), push()
    whole, bucket.history = folders(bucket.objects)["1"], []
    push()
    with versions.exclusively():
        versions.prune(keep=2)
        versions.roll_back()
        versions.roll_back(3)
    assert folders(bucket.objects) == {"2": whole, "3": whole}

    moments, served = bucket.history[:], []
    for moment in moments:
        assert all(f == whole for f in folders(moment).values() if "saved_model.pb" in f)
    for moment in moments[::2]:
        bucket.objects, bucket.written = dict(moment), {}  # as if killed then, long ago
        served.append(versions.serving())
        with versions.exclusively():
            versions.prune(keep=2)
        after = folders(bucket.objects)
        assert all(files == whole for files in after.values())
        assert max(int(name) for name in after if name.isdigit()) == served[-1]
        assert len(after) == len(versions.all()) == 2
    assert [n for n, before in zip(served, [0, *served], strict=False) if n != before] == [
        2,
        3,
        2,
        3,
    ]


def test_a_failed_push_leaves_no_version_and_spends_its_number(bucket, versions, push):
    def fail(path):
        raise ValueError("cannot be loaded")

    with pytest.raises(ValueError, match="cannot be loaded"):
        push(check=fail)
    assert folders(bucket.objects) == {}
    assert push().name == "2"
    assert not any("ledgers/1/" in name for name in bucket.objects)


def test_one_writer_at_a_time(bucket, versions, push):
    with versions.exclusively(), pytest.raises(BusyError, match="15 minutes"):
        push()
    assert "workspace/push.lock" not in bucket.objects


@pytest.mark.parametrize("stale_generation", [0, 1])
def test_a_write_that_lost_a_race_is_refused(bucket, stale_generation):
    from textmill.storage.bucket import create

    create(to_path(URI, "claim"), b"first")
    with pytest.raises(BusyError, match="just taken"):
        create(to_path(URI, "claim"), b"second", stale_generation)
    assert bucket.objects == {"workspace/claim": b"first"}


def test_a_model_is_copied_from_a_bucket_without_its_folder_markers(bucket, push):
    first = push()
    whole = folders(bucket.objects)["1"]
    bucket.objects |= {"workspace/serving/1/": b"", "workspace/serving/1/assets/": b""}
    push(model=first)
    assert folders(bucket.objects)["2"] == whole


def test_commands_and_the_follower(bucket, versions, push):
    push()
    follower = Follower(versions, print)
    push()
    follower.refresh()
    assert follower.current.version == 2
    assert load(f"{URI}/serving/1").card.version == 1

    assert textmill_json("rollback", "--workspace", URI) == {"serving": 1, "withdrawn": [2]}
    listed = textmill_json("versions", "--workspace", URI)["versions"]
    assert [version["state"] for version in listed] == ["serving", "withdrawn"]
    assert json.loads(bucket.objects["workspace/last-version"]) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["versions", "--workspace=gs://private/workspace"], "your access"),
        (["versions", "--workspace=gs://"], "names no bucket"),
        (["versions", "--workspace=s3://corpus"], "neither a local folder nor"),
        (["rollback", f"--workspace={URI}"], f"no model in {URI}"),
        (["run", __file__, f"--workspace={URI}"], "textmill deploy"),
    ],
)
def test_refusals(bucket, arguments, message):
    assert message in textmill(*arguments, expect=2).stderr
