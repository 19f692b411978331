"""Runs each `python -m MODULE` in a fork of one process that has imported TFX, and nothing else.

That import is most of a small step's time.
"""

import json
import os
import runpy
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def forks():
    """Gives a counterpart of `subprocess.run`, whose `patch` is code to run before the module."""
    command, pipe = [sys.executable, "-P", __file__], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as parent:

        def run(arguments, folder, patch=""):
            assert arguments[:3] == ["python", "-P", "-m"]
            print(json.dumps([arguments[3:], str(folder), patch]), file=parent.stdin, flush=True)
            code = int(parent.stdout.readline())
            said = [(folder / name).read_text(errors="replace") for name in ("stdout", "stderr")]
            return subprocess.CompletedProcess(arguments, code, *said)

        try:
            yield run
        finally:
            parent.kill()


if __name__ == "__main__":
    from textmill.workarounds.slow_imports import import_tfx

    for line in sys.stdin:
        import_tfx()
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
            continue
        sys.argv, folder, patch = json.loads(line)
        os.chdir(folder)
        for descriptor, name in [(1, "stdout"), (2, "stderr")]:
            os.dup2(os.open(name, os.O_WRONLY | os.O_CREAT), descriptor)
        exec(patch)
        runpy.run_module(sys.argv[0], run_name="__main__")
        sys.exit()
