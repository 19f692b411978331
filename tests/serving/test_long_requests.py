"""Long requests to the real server, which starts on a model as format 1 stored it.

A tiny model is soon done, so a suspended worker stands for work that takes as long as a test needs.
"""

import json
import select
import shutil
import tarfile
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import psutil
import pytest

from tests.server import MODEL, serving, wait_until
from textmill.schemas.signatures import GENERATE_DEFAULTS
from textmill.serving.rest import Servable
from textmill.serving.scheduler import LONG_AT_ONCE, SHORT_AT_ONCE, is_long
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions

pytestmark = pytest.mark.xdist_group("long-requests")


def generating(rows, words, **options):
    row = {"prompt": "The", **GENERATE_DEFAULTS, "max_words": words, "stop_at_end": False} | options
    return {"signature_name": "generate", "instances": [row | {"seed": n} for n in range(rows)]}


SHORT = {"instances": ["A sailor sings "]}
MANY_ROWS = {"instances": ["It is lovely ", "It is awful "] * 100}
LONG = [
    generating(1, 600),  # the compiled loop
    generating(1, 600, top_k=0),
    generating(100, 3),
    {"signature_name": "score", "instances": ["The miller bakes apple pies. " * 400]},
    MANY_ROWS,
]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-1")
    with tarfile.open(Path(__file__).parents[1] / "workspace/formats/1.tar.xz") as tar:
        tar.extractall(folder, filter="data")
    return lambda task: folder / task / "textmill-workspace"


@pytest.fixture(scope="module")
def server(stored, tmp_path_factory):
    with serving(stored("next-word"), tmp_path_factory.mktemp("server")) as running:
        yield running
        workers = running.process.children()
    wait_until(lambda: not any(map(is_alive, workers)))
    assert "failed" not in running.messages()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        # Its first thread is a zombie while the others still end.
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    return False


@contextmanager
def sent(server, *requests):
    """The clients leave when the block ends."""
    with ExitStack() as stack:
        clients = []
        for request in requests:
            client = HTTPConnection("127.0.0.1", server.client.base_url.port, timeout=60)
            clients.append(stack.enter_context(closing(client)))
            client.request("POST", f"{MODEL}:predict", json.dumps(request))
        server.version()  # by its answer, the server has read those before it
        yield clients


def answered(clients):
    return len(select.select([client.sock for client in clients], [], [], 0)[0])


def workers_of(server):
    """Oldest first."""
    found = []
    for child in server.process.children():
        with suppress(psutil.NoSuchProcess):
            found += [child] if "textmill.serving.worker" in child.cmdline() else []
    return sorted(found, key=psutil.Process.create_time)


def ready_worker(server):
    server.predict(**MANY_ROWS)
    wait_until(lambda: len(server.process.children()) == 1)  # an older version's may linger
    return server.process.children()[0]


@contextmanager
def suspended(worker):
    worker.suspend()
    try:
        yield worker
    finally:
        with suppress(psutil.NoSuchProcess):
            worker.resume()


def assert_answers_as_in_this_process(server, requests):
    servable = Servable(Versions(Workspace(server.workspace)).served_path())
    for request in requests:
        call = servable.check(json.dumps(request).encode())
        assert is_long(call)
        assert server.predict(**request) == json.loads(servable.predict(call))


def assert_work_stops_when_its_client_leaves(server, request):
    with suspended(ready_worker(server)) as worker:
        with sent(server, request) as clients:
            server.predict(**SHORT)
            assert is_alive(worker)
            assert not answered(clients)
        wait_until(lambda: not server.process.children())


def test_a_worker_gives_the_same_answers(server):
    assert_answers_as_in_this_process(server, LONG)


def test_generation_stops_when_its_client_leaves(server):
    assert_work_stops_when_its_client_leaves(server, generating(1, 10_000))


@pytest.mark.runs
def test_a_worker_that_died_is_replaced_though_its_version_has_moved(server):
    expected, worker = server.predict(**MANY_ROWS), ready_worker(server)
    shutil.move(server.workspace / "serving", server.workspace / "moved")
    worker.kill()
    wait_until(lambda: not is_alive(worker))
    assert server.predict(**MANY_ROWS) == expected
    shutil.move(server.workspace / "moved", server.workspace / "serving")


def test_a_push_fails_no_long_request_and_ends_the_old_workers(server, stored):
    version = server.version()
    with suspended(ready_worker(server)) as worker, sent(server, MANY_ROWS) as [client]:
        server.push(stored("classify"))
        worker.resume()
        response = client.getresponse()
        assert (response.status, int(response.getheader("Model-Version"))) == (200, version)
    wait_until(lambda: not is_alive(worker))


def test_a_classifiers_large_batch_is_long_too(server):
    assert_answers_as_in_this_process(server, [MANY_ROWS])
    assert_work_stops_when_its_client_leaves(server, MANY_ROWS)


def test_todays_export_gives_the_same_answers(server, writer):
    server.push(writer.workspace)
    assert_answers_as_in_this_process(server, LONG)


def test_a_suggestion_overtakes_generation_that_fills_its_queue(server):
    with sent(server, *[generating(1, 300, top_k=0)] * 2 * SHORT_AT_ONCE) as clients:
        server.predict(**SHORT)
        assert answered(clients) < SHORT_AT_ONCE / 2


def test_many_long_requests_hold_up_no_other_and_those_that_leave_are_never_started(server):
    request = generating(1, 10_000, top_k=0)
    with suspended(ready_worker(server)), sent(server, request):
        with sent(server, *[request] * SHORT_AT_ONCE) as clients:
            wait_until(lambda: len(workers_of(server)) == LONG_AT_ONCE)
            workers = workers_of(server)
            with suspended(workers[-1]):
                server.predict(**SHORT)
                server.predict(**generating(1, 5))
                assert not answered(clients)
        # Had one of those been started, its worker would be busy, and then killed.
        server.predict(**generating(1, 600))
        assert workers_of(server) == workers
