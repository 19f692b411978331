"""The real command, over HTTP."""

import gzip
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pytest

from tests.command import textmill
from tests.server import MODEL, push_copy, serving, wait_until
from textmill.runtime.model import load
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions

pytestmark = pytest.mark.xdist_group("server")

PREDICT = f"{MODEL}:predict"
ALLOWED = "--allow-host=Models.Example", "--allow-origin=https://Desk.Example/"


@pytest.fixture(scope="module")
def server(writer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with serving(writer.workspace, folder, *ALLOWED) as running:
        yield running


def test_it_listens_on_loopback(server):
    assert server.url.startswith("http://127.0.0.1:")


def test_status_and_metadata_are_tensorflow_servings(server):
    version = str(server.version())
    fine = {"error_code": "OK", "error_message": ""}
    for model in (MODEL, f"{MODEL}/versions/{version}"):
        assert server.client.get(model).json() == {
            "model_version_status": [{"version": version, "state": "AVAILABLE", "status": fine}]
        }
        metadata = server.client.get(f"{model}/metadata").json()
        spec = {"name": "textmill", "signature_name": "", "version": version}
        assert metadata["model_spec"] == spec
        default = metadata["metadata"]["signature_def"]["signature_def"]["serving_default"]
        assert default["method_name"] == "tensorflow/serving/predict"
        assert default["inputs"]["text"]["dtype"] == "DT_STRING"
        shape = {"dim": [{"size": "-1", "name": ""}], "unknown_rank": False}
        assert default["inputs"]["text"]["tensor_shape"] == shape


@pytest.mark.parametrize("origin", ["https://desk.example", "https://other.example"])
def test_only_an_allowed_origin_may_read_answers(server, origin):
    asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}
    asking["Access-Control-Request-Headers"] = "content-type"
    for response in (
        server.client.options(PREDICT, headers=asking),
        server.client.post(PREDICT, json={"instances": ["A "]}, headers={"Origin": origin}),
    ):
        allowed = response.headers.get("Access-Control-Allow-Origin")
        assert allowed == (origin if "desk" in origin else None)


def test_complete_answers_as_the_signature_does(server):
    rows = {"text": ["😀 A sailor sings sad so", "x " * 6000 + "The old "], "after": [", ", ""]}
    served = server.predict(signature_name="complete", inputs=rows)["outputs"]
    direct = load(server.workspace).call("complete", **rows)
    assert served["texts"] == [[text.decode() for text in row] for row in direct.pop("texts")]
    assert (served["texts"][0][0], served["starts"][0][0], served["ends"][0][0]) == (
        "songs",
        21,
        23,
    )
    for name, values in direct.items():
        np.testing.assert_allclose(served[name], values, atol=1e-5)


def test_predict_takes_what_curl_sends(server):
    response = server.client.post(
        f"{MODEL}/versions/{server.version()}:predict",
        content='{"instances": ["A sailor sings sad "]}',
        headers={"Content-Type": "application/x-www-form-urlencoded"},
    )
    assert response.json()["predictions"][0]["words"][0] == "songs"
    assert response.headers["Model-Version"] == str(server.version())


def test_a_path_in_any_case_and_a_gzipped_body_are_taken(server):
    def post(body):
        path = f"/V1/Models/textmill/Versions/0{server.version()}:predict"
        return server.client.post(path, content=body, headers={"Content-Encoding": "gzip"})

    assert post(gzip.compress(b'{"instances": ["A "]}')).json() == server.predict(instances=["A "])
    assert [post(body).status_code for body in (b"{}{}", gzip.compress(b" " * 10**7))] == [400, 413]


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "reason"),
    [
        ("POST", "/v1/models/half:predict", "{}", 404, "Latest(half)"),
        ("POST", f"{MODEL}/versions/99:predict", "{}", 404, "Specific(textmill, 99)"),
        ("GET", f"{MODEL}/versions/99/metadata", None, 404, "Specific(textmill, 99)"),
        ("GET", "/docs", None, 404, "Not Found"),
        ("GET", "/v1/models/half", None, 404, "Could not find any versions of model half"),
        ("GET", f"{MODEL}/versions/99", None, 404, "Could not find version 99 of model textmill"),
        ("PUT", PREDICT, None, 400, "Malformed request: PUT"),
        ("GET", PREDICT, None, 400, "Malformed request: GET"),
        ("POST", f"{PREDICT}?debug=1", '{"instances": ["a"]}', 400, "Malformed request"),
        ("GET", f"{MODEL}/versions/latest", None, 400, "Malformed request"),
        ("POST", f"{MODEL}/labels/stable:predict", "{}", 400, "version label: stable"),
        ("POST", PREDICT, "{", 400, "not JSON"),
        ("POST", PREDICT, '{"instances": [%s"a"]}' % ('"a",' * 1000), 400, "1,000 rows"),
        ("POST", PREDICT, " " * 1_000_001, 413, "1,000,000 bytes"),
        ("POST", PREDICT, [b" " * 100_000] * 11, 413, "1,000,000 bytes"),  # of no stated length
    ],
    ids=range(15),
)
def test_a_bad_request_gets_a_status_and_a_reason(server, method, path, body, status, reason):
    response = server.client.request(method, path, content=body)
    assert response.status_code == status
    assert list(response.json()) == ["error"]
    assert reason in response.json()["error"]


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]:1", 200), ("models.example", 200), ("other.example", 403)],
)
def test_only_known_host_names_are_answered(server, host, status):
    assert server.client.get(MODEL, headers={"Host": host}).status_code == status


def test_a_push_and_a_rollback_under_load_fail_no_request(server, writer):
    first, stop, seen = server.version(), threading.Event(), []

    def ask():
        with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
            while not stop.is_set():
                response = client.post(PREDICT, json={"instances": ["The "]})
                seen.append(int(response.raise_for_status().headers["Model-Version"]))

    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(ask) for _ in range(2)]
        try:
            wait_until(lambda: seen)
            pushed = int(push_copy(writer.workspace, server.workspace).name)
            wait_until(lambda: seen[-1] == pushed)
            Versions(Workspace(server.workspace)).roll_back()
            wait_until(lambda: set(seen[-10:]) == {first})
        finally:
            stop.set()
    assert [client.exception() for client in clients] == [None, None]
    said = [f"Now serving version {pushed}.", f"Now serving version {first}."]
    wait_until(lambda: server.messages().splitlines()[-2:] == said)
    listed = server.client.get(MODEL).json()["model_version_status"]
    states = [(int(one["version"]), one["state"]) for one in listed]
    assert states == [(pushed, "END"), (first, "AVAILABLE")]


def test_a_damaged_version_is_passed_over_until_it_is_mended(server, writer, tmp_path):
    before, number = server.version(), Versions(Workspace(server.workspace)).next_number()
    version = push_copy(writer.workspace, tmp_path)
    whole = (version / "saved_model.pb").read_bytes()
    (version / "saved_model.pb").write_bytes(whole[:1000])
    version = shutil.move(version, server.workspace / "serving" / str(number))
    wait_until(lambda: f"Still serving version {before}." in server.messages())
    assert server.predict(instances=["The "])["predictions"][0]["words"][0]
    (version / "saved_model.pb").write_bytes(whole)
    server.wait_for(number)


def test_a_workspace_made_anew_is_followed(server, writer):
    shutil.rmtree(server.workspace)
    wait_until(lambda: "There is no model" in server.messages())
    assert server.predict(instances=["The "])["predictions"][0]["words"][0]
    push_copy(writer.workspace, server.workspace, parameters=7)
    wait_until(lambda: server.client.get("/playground.json").json()["parameters"] == 7)


def test_messages_hold_no_library_noise(server):
    lines = server.messages().splitlines()
    assert [line for line in lines if not line.startswith(("Now serving", "Still serving"))] == []


def test_no_model_and_a_port_in_use_are_refused(writer, tmp_path):
    assert "no model" in textmill("serve", "--workspace", tmp_path, expect=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = textmill("serve", "--port", port, "--workspace", writer.workspace, expect=2)
    assert "Address already in use. Choose another --port" in done.stderr


def test_the_commands_load_no_heavy_library_to_start():
    heavy = "{'tensorflow', 'fastapi', 'uvicorn', 'apache_beam', 'pyarrow'}"
    code = f"import sys, textmill.cli; print(*{heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
