"""The files in deploy/ agree with the lock, the command and each other."""

import os
import re
import subprocess
from importlib.metadata import requires
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.version import Version

from textmill.schemas.errors import InputError
from textmill.schemas.job import TEXTMILL_VERSION
from textmill.workspace.layout import Workspace

ROOT = Path(__file__).parents[1]
DEPLOY = ROOT / "deploy"
DOCKERFILE = (DEPLOY / "Dockerfile").read_text()


def pins(lock):
    return dict(re.findall(r"^([\w-]+)(?:\[.*\])?==(\S+)", lock.read_text(), re.MULTILINE))


def documents(name):
    return list(yaml.safe_load_all((DEPLOY / name).read_text()))


def test_beams_launcher_is_of_the_locked_version():
    assert f"_sdk:{pins(ROOT / 'requirements.lock')['apache-beam']} " in DOCKERFILE


def test_the_cuda_lock_holds_what_tensorflow_asks_for():
    wanted = [Requirement(line) for line in requires("tensorflow") if "and-cuda" in line]
    locked = pins(DEPLOY / "cuda.lock")
    assert set(locked) == {one.name for one in wanted}, "run deploy/lock-cuda.sh"
    assert all(locked[one.name] in one.specifier for one in wanted), "run deploy/lock-cuda.sh"


def test_the_locked_cudnn_has_kernels_for_the_p100_and_v100():
    assert Version(pins(DEPLOY / "cuda.lock")["nvidia-cudnn-cu12"]) < Version("9.11")


@pytest.mark.parametrize("name", ["compose.yaml", "kubernetes/serving.yaml"])
def test_tensorflow_serving_is_built_on_the_tensorflow_that_exports(name):
    """So it has every op, and every attribute of one, that a model can hold."""
    release = pins(ROOT / "requirements.lock")["tensorflow"].rpartition(".")[0]
    assert set(re.findall(r"tensorflow/serving:(.+)\.", (DEPLOY / name).read_text())) == {release}


def test_the_build_is_sent_each_file_that_it_copies():
    copied = " ".join(re.findall(r"^COPY (?!--from)(.*) \S+$", DOCKERFILE, re.MULTILINE)).split()
    sent = re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    assert sorted(copied) == sorted(sent)
    assert all((ROOT / name).exists() for name in copied)


def test_the_manifests_name_this_release():
    assert documents("kubernetes/kustomization.yaml")[0]["images"][0]["newTag"] == TEXTMILL_VERSION


@pytest.fixture
def serving_pod():
    return documents("kubernetes/serving.yaml")[0]["spec"]["template"]["spec"]


def test_each_server_follows_the_folder_that_training_pushes_to(serving_pod):
    services = documents("compose.yaml")[0]["services"]
    job = documents("kubernetes/training.yaml")[0]["spec"]["jobTemplate"]["spec"]
    for training, serving in [
        (services["train"]["command"], services["serving"]["command"]),
        (job["template"]["spec"]["containers"][0]["args"], serving_pod["containers"][0]["args"]),
    ]:
        workspace = Workspace(training[training.index("--workspace") + 1])
        assert f"--model_base_path={workspace.serving}" in serving


def test_a_volume_of_another_user_is_refused_with_the_cause_and_has_a_remedy(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: tmp_path.stat().st_uid + 1)
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    with pytest.raises(InputError, match=r"belongs to user \d+ .* fsGroup"):
        Workspace(tmp_path).require_writable()

    job = documents("kubernetes/training.yaml")[0]["spec"]["jobTemplate"]["spec"]["template"][
        "spec"
    ]
    remedy = documents("kubernetes/own-workspace.yaml")[0]["spec"]["template"]["spec"]
    owner = "{runAsUser}:{runAsGroup}".format(**job["securityContext"])
    assert remedy["containers"][0]["command"] == ["chown", owner, "/workspace"]
    assert remedy["volumes"][0] in job["volumes"]


def test_a_serving_pod_waits_for_a_whole_version(serving_pod, tmp_path):
    command = serving_pod["initContainers"][0]["command"]
    command[-1] = command[-1].replace("/workspace/serving", ".").replace("sleep 5", "sleep 0.1")
    (tmp_path / "staging-1").mkdir()
    (tmp_path / "staging-1/saved_model.pb").touch()
    with subprocess.Popen(command, cwd=tmp_path) as waiting:
        try:
            with pytest.raises(subprocess.TimeoutExpired):
                waiting.wait(0.5)
            (tmp_path / "staging-1").rename(tmp_path / "1")
            assert waiting.wait(10) == 0
        finally:
            waiting.kill()
