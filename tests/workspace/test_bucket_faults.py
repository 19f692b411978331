"""Each request to a bucket fails in its turn, through the real client."""

import asyncio
from types import SimpleNamespace

import pytest

from tests.command import textmill
from tests.gcs import ANSWER_LOST, RESET, Fault
from tests.workspace.tiny_versions import FILES, contents, push
from textmill.schemas.errors import BusyError, InputError
from textmill.storage.filesystem import BucketError
from textmill.storage.paths import copy_tree, to_path
from textmill.workspace.formats import read_card
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions

pytestmark = pytest.mark.xdist_group("gcs")
URI, LOCK = "gs://corpus/workspace", "workspace/push.lock"
TRIES = 12  # gcsfs makes six, and aiohttp doubles those that end in a reset


@pytest.fixture
def versions(bucket, monkeypatch):
    monkeypatch.setattr("gcsfs.retry.asyncio", SimpleNamespace(sleep=lambda _: asyncio.sleep(0)))
    return Versions(Workspace(URI))


def fail(bucket, place, how, times=1):
    bucket.requests, bucket.fault = [], Fault(place, how, times)


def under_lock(method, *arguments):
    def change(versions):
        with versions.exclusively():
            getattr(versions, method)(*arguments)

    return change


# Each starts from versions 1, 2 and 3, and gives the serving directory's folders after it.
CHANGES = {
    "push": (push, {"1", "2", "3", "4"}),
    "rollback": (under_lock("roll_back", 2), {"1", "2", "withdrawn-3"}),
    "pruning": (under_lock("prune", 2), {"2", "3"}),
    "setting aside": (under_lock("set_aside", 3), {"1", "2", "damaged-3"}),
    "deletion": (under_lock("delete", [2]), {"1", "3"}),
}
PASSING = [RESET, ANSWER_LOST, 503]  # gcsfs sends these again
FAULTS = [(403, 1), *((how, times) for how in PASSING for times in (1, TRIES))]
QUICK = [(name, 403, 1) for name in ("push", "rollback", "pruning")]
CASES = [
    pytest.param(name, *fault, marks=() if (name, *fault) in QUICK else pytest.mark.slow)
    for name in CHANGES
    for fault in FAULTS
]


def number_of(folder):
    return int(folder.rpartition("-")[2])


def assert_nothing_is_lost(objects, expected):
    serving, ledgers = (contents(objects, f"workspace/{name}") for name in ("serving", "ledgers"))
    loadable = {name for name, files in serving.items() if "saved_model.pb" in files}
    assert all(serving[name] == FILES for name in loadable if name.isdigit())
    for number in {1, 2, 3} & set(map(number_of, expected)):
        assert any(serving[name] == FILES for name in loadable if number_of(name) == number)
        assert "hashes" in ledgers[str(number)]
    served = max(int(name) for name in loadable if name.isdigit())
    assert served in (3, max(int(name) for name in expected if name.isdigit()))


@pytest.mark.parametrize(("name", "how", "times"), CASES)
def test_no_failed_request_loses_a_version(bucket, versions, name, how, times):
    change, expected = CHANGES[name]
    for _ in range(3):
        push(versions)
    start, bucket.requests = dict(bucket.objects), []
    change(versions)
    finished, left_by_failures = set(bucket.objects), {}

    # A refusal meets every request. The passing faults share them, since gcsfs retries all alike.
    first, stride = (0, 1) if how == 403 else (FAULTS.index((how, times)) - 1, len(FAULTS) - 1)
    for place in range(first, len(bucket.requests), stride):
        bucket.objects, bucket.history = dict(start), []
        fail(bucket, place, how, times)
        try:
            change(versions)
        except BucketError as error:
            assert how == 403 or times == TRIES  # the others pass, and must not be noticed
            assert "gs://corpus" in str(error) and "\n" not in str(error)
            left_by_failures[frozenset(bucket.objects) - {LOCK}] = bucket.objects
        else:
            assert set(bucket.objects) - {LOCK} == finished
            assert LOCK not in bucket.objects or how == 403 or times == TRIES
        for moment in bucket.history:
            assert_nothing_is_lost(moment, expected)

    assert left_by_failures or how != 403
    for objects in left_by_failures.values():
        bucket.objects, bucket.written, bucket.fault = objects, {}, None  # the lock has run out
        tried = [number_of(folder) for folder in contents(objects, "workspace/serving")]
        if name == "push":
            assert push(versions) > max(tried)
            push(versions)  # a claim whose number was not recorded goes one push later
        else:
            change(versions)
        serving = contents(bucket.objects, "workspace/serving")
        assert all(files == FILES for files in serving.values())
        assert set(serving) == expected or name == "push"
        assert set(contents(bucket.objects, "workspace/ledgers")) == {
            str(number_of(folder)) for folder in serving
        }


@pytest.mark.parametrize("how", PASSING)
@pytest.mark.parametrize("name", CHANGES)
def test_a_change_succeeds_though_every_request_fails_once(bucket, versions, name, how):
    change, expected = CHANGES[name]
    for _ in range(3):
        push(versions)

    def strikes(requests):
        return how if requests.count(requests[-1]) % 2 else None

    bucket.requests, bucket.fault = [], SimpleNamespace(strikes=strikes)
    change(versions)
    assert contents(bucket.objects, "workspace/serving") == dict.fromkeys(expected, FILES)
    assert LOCK not in bucket.objects


@pytest.mark.parametrize("how", [RESET, 403, 503])
def test_a_failed_request_gives_no_wrong_answer(bucket, versions, tmp_path, how):
    for _ in range(3):
        push(versions)
    versions.roll_back()
    bucket.objects["workspace/last-version"] = b"7"

    def look():
        graph = versions.served_path() / "saved_model.pb"
        copy_tree(graph.parent, tmp_path)
        with graph.open("rb") as file:
            assert file.read() == b"saved_model.pb"
        assert [*graph.parent.glob("*.pb")] == [graph]
        facts = graph.is_file(), graph.exists(), graph.parent.is_dir(), versions.leftovers()
        return graph.parent.name, versions.held_back(), versions.next_number(), facts

    bucket.requests, errors = [], 0
    assert (truth := look()) == ("2", [3], 8, (True, True, True, []))
    for place in range(len(bucket.requests)):
        fail(bucket, place, how, TRIES)
        try:
            assert look() == truth
        except BucketError:
            errors += 1
    assert errors > 10


def test_a_failed_request_does_not_pass_for_a_damaged_version(bucket, versions):
    push(versions)
    fail(bucket, 0, 403)
    with pytest.raises(BucketError) as caught:
        read_card(to_path(URI, "serving", "1"))
    assert not isinstance(caught.value, InputError | OSError)


@pytest.mark.parametrize("how", [RESET, ANSWER_LOST])
@pytest.mark.parametrize("run_out", [False, True])
def test_a_lock_is_taken_though_its_write_is_sent_twice(bucket, versions, how, run_out):
    bucket.objects = {LOCK: b"killed"} if run_out else {}
    strike_first(bucket, "POST", how)
    with versions.exclusively():
        assert bucket.objects[LOCK] != b"killed"
    assert sum(request.startswith("POST") for request in bucket.requests) == 2
    assert bucket.objects == {}


def strike_first(bucket, method, how, meanwhile=None):
    """Fail the first request of this method, and add objects before it is sent again."""

    def strikes(requests):
        if requests[-1].startswith(method):
            if (count := sum(request.startswith(method) for request in requests)) == 1:
                return how
            bucket.objects |= meanwhile if meanwhile and count == 2 else {}
        return None

    bucket.requests, bucket.fault = [], SimpleNamespace(strikes=strikes)


def test_a_claim_that_is_sent_again_knows_anothers_from_its_own(bucket, versions):
    assert versions.claim_number() == 1
    theirs = bucket.objects["workspace/ledgers/1/claim"]
    bucket.objects = {}
    strike_first(bucket, "POST", RESET, meanwhile={"workspace/ledgers/1/claim": theirs})
    with pytest.raises(BusyError, match="just taken"):
        versions.claim_number()


def test_a_release_that_is_sent_again_spares_the_next_holder(bucket, versions):
    class Written(dict):
        """The next holder's lock has a generation of its own."""

        def get(self, name, default):
            return default if bucket.objects[name] == b"theirs" else self[name]

    bucket.written = Written()
    with versions.exclusively():
        strike_first(bucket, "DELETE", ANSWER_LOST, meanwhile={LOCK: b"theirs"})
    assert bucket.objects == {LOCK: b"theirs"}


def test_a_folder_whose_number_was_never_given_out_is_left_alone(bucket, versions):
    push(versions)
    mine = {"workspace/serving/0/notes": b"mine", "workspace/serving/2026/notes": b"mine"}
    bucket.objects |= mine
    assert push(versions) == 2
    assert mine.items() <= bucket.objects.items()


@pytest.mark.parametrize(("status", "method"), [(403, "DELETE"), (401, "POST")])
def test_a_command_fails_in_one_line(bucket, versions, writer, status, method):
    card = read_card(writer.workspace / "serving/1").model_copy(update={"checksums": {}})
    push(versions, card), push(versions, card)
    strike_first(bucket, method, status)
    (line,) = textmill("rollback", "--workspace", URI, expect=1).stderr.splitlines()
    assert line.startswith("Error: A request to gs://corpus failed") and "Injected fault" in line


def test_a_missing_bucket_is_named(bucket):
    with pytest.raises(InputError, match=r"gs://absent failed \(not found\)"):
        Versions(Workspace("gs://absent/workspace")).live()
