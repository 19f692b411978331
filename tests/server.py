"""Runs the real server, and makes versions for it without training."""

import json
import signal
import subprocess
import time
from contextlib import contextmanager

import httpx
import psutil

from tests.command import COMMAND
from textmill.workspace.formats import read_card
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions

MODEL = "/v1/models/textmill"


def push_copy(source, workspace, **training):
    """Push the served version of one workspace to another. Options change its card."""
    home, model = Workspace(workspace), Versions(Workspace(source)).served_path()
    home.create()
    versions, card = Versions(home), read_card(model)
    changes = {"version": versions.next_number()}
    changes["training"] = card.training.model_copy(update=training)
    return versions.push(model, card.model_copy(update=changes), check=read_card)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


class Server:
    def __init__(self, workspace, client, log, process):
        self.workspace, self.client, self._log = workspace, client, log
        self.process = psutil.Process(process.pid)
        self.url = str(client.base_url)

    def messages(self):
        return self._log.read_text()

    def version(self):
        listed = self.client.get(MODEL).json()["model_version_status"]
        return next(int(one["version"]) for one in listed if one["state"] == "AVAILABLE")

    def predict(self, **request):
        response = self.client.post(f"{MODEL}:predict", content=json.dumps(request))
        assert response.status_code == 200, response.text
        return response.json()

    def wait_for(self, version):
        wait_until(lambda: self.version() == version)

    def push(self, source, **training):
        self.wait_for(int(push_copy(source, self.workspace, **training).name))


@contextmanager
def serving(source, folder, *options):
    """Serves a copy of a workspace's model. Ctrl-C must end it cleanly."""
    workspace, log = folder / "workspace", folder / "messages"
    push_copy(source, workspace)
    command = [*COMMAND, "serve", "--port=0", f"--workspace={workspace}", "--json", *options]
    with (
        log.open("w") as messages,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=messages) as process,
    ):
        try:
            announced = process.stdout.readline()
            assert announced, log.read_text()
            url = json.loads(announced)["url"]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                yield Server(workspace, client, log, process)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 0, log.read_text()
        finally:
            process.kill()
