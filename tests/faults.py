"""Kills real runs and fills the disk, while a reader polls the serving directory.

python -m tests.faults        # every moment, which takes about half an hour
"""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests import corpora
from tests.command import COMMAND, textmill, textmill_json
from textmill.schemas.events import STEPS

SHARES = {"transform": 5, "trainer": 5, "pusher": 5, "example_gen": 4}  # moments; 2 in other steps
# Made-up sentences cost so few bits that the noise of training is over the usual tolerance.
LENIENT = ["--set=gate.tolerance=0.2"]
VERSION_FILES = {"saved_model.pb", "variables.index", "model-card.json"}


@contextmanager
def polling(serving):
    """Read as TensorFlow Serving does, and fail if a version was ever partial or changed."""
    seen, stop = {}, threading.Event()

    def poll():
        while not stop.wait(0.002):
            if numbers := [int(path.name) for path in serving.iterdir() if path.name.isdigit()]:
                files = (serving / str(max(numbers))).rglob("*")
                sizes = frozenset((f.name, f.stat().st_size) for f in files if f.is_file())
                seen.setdefault(max(numbers), set()).add(sizes)

    with ThreadPoolExecutor(1) as pool:
        poller = pool.submit(poll)
        try:
            yield
        finally:
            stop.set()
    poller.result()
    assert seen
    for number, (state, *other_states) in seen.items():
        assert not other_states, f"version {number} changed while it was live"
        assert {name for name, size in state if size} >= VERSION_FILES


def interrupt(arguments, wait, how=signal.SIGKILL):
    """Start a run, call `wait(run)`, then signal it. SIGKILL goes to its worker too."""
    command = [*COMMAND, *map(str, arguments)]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as run:
        wait(run)
        workers = psutil.Process(run.pid).children()
        for process in [run, *workers] if how == signal.SIGKILL else [run]:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(how)
    until(lambda: not any(map(_alive, workers)), seconds=10)


def _alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def into_step(step, seconds):
    """A run prints a line as each step ends, which is when the next begins."""
    titles = list(STEPS.values())
    position = list(STEPS).index(step)

    def wait(run):
        if position:
            next(line for line in run.stderr if line.startswith(titles[position - 1]))
        time.sleep(seconds)

    return wait


def while_staging(workspace):
    return lambda run: until(lambda: any(workspace.glob("serving/staging-*/saved_model.pb")))


def add_text(corpus, night):
    """So little that every night starts warm."""
    with corpus.open("a", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in corpora.sentences(1210 + 10 * night)[-10:])


def kill_and_recover(corpus, workspace, wait, *options):
    arguments = ["run", corpus, "--workspace", workspace, *LENIENT, *options]
    with polling(workspace / "serving"):
        interrupt(arguments, wait)
        summary = textmill_json(*arguments)
    assert not any(workspace.glob("serving/staging-*"))
    return summary


def resume(corpus, workspace, how):
    arguments = ["run", corpus, "--workspace", workspace, "--force", "--set=gate.enabled=false"]
    arguments += ["--set=training.epochs=10000", "--set=training.patience=10000"]
    arguments += ["--set=training.max_minutes=0.15", "--set=completion.mixture=false"]
    interrupt(
        arguments, lambda run: until(lambda: any(workspace.glob("checkpoints/*/checkpoint"))), how
    )
    done = textmill(*arguments, "--json")
    assert "Resuming from the checkpoint" in done.stderr
    assert not any((workspace / "checkpoints").iterdir())
    return json.loads(done.stdout)


def fill_the_disk(corpus, workspace):
    """Give the serving directory a disk with room for half of another version. Needs root."""
    serving, arguments = workspace / "serving", ["run", corpus, "--workspace", workspace, *LENIENT]
    kept = serving.rename(workspace / "kept")
    serving.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", serving], check=True)
    try:
        shutil.copytree(kept, serving, dirs_exist_ok=True)
        versions = sorted(path.name for path in serving.iterdir())
        with (serving / "ballast").open("wb") as ballast:
            os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(serving).free - 300_000)
        with polling(serving):
            assert "disk is full" in textmill(*arguments, expect=1).stderr
            (serving / "ballast").unlink()
            assert sorted(path.name for path in serving.iterdir()) == versions
            return textmill_json(*arguments)
    finally:
        subprocess.run(["umount", serving], check=True)


def main(folder):
    corpus = corpora.write_lines(folder / "village.txt", corpora.sentences(1200))
    workspace = folder / "workspace"
    textmill("run", corpus, "--workspace", workspace)
    add_text(corpus, 0)
    seconds = textmill_json("run", corpus, "--workspace", workspace)["seconds"]
    moments = {"pusher, while staging": while_staging(workspace)}
    for step in STEPS:
        count = SHARES.get(step, 2)
        for share in (part / count for part in range(count)):
            moments[f"{step}, {share:.0%} in"] = into_step(step, (share + 0.05) * seconds[step])
    for night, (name, wait) in enumerate(moments.items(), start=1):
        add_text(corpus, night)
        summary = kill_and_recover(corpus, workspace, wait)
        print(
            f"SIGKILL in {name}: then {summary['status']}, version {summary['version']}", flush=True
        )
    add_text(corpus, len(moments) + 1)
    print(f"Disk full during a push: then {fill_the_disk(corpus, workspace)['status']}")
    for how in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        print(f"{how.name} in training: resumed and {resume(corpus, workspace, how)['status']}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
