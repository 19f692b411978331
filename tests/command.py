"""Runs the real command."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
needs_shared_data = pytest.mark.skipif(not SHARED_DATA.is_dir(), reason="../shared/data is absent")

COMMAND = [sys.executable, "-m", "textmill"]


def textmill(*arguments, expect=0, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert done.returncode == expect, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def textmill_json(*arguments, **options):
    return json.loads(textmill(*arguments, "--json", **options).stdout)


def snapshot(folder):
    """But for the record of how the last run ended."""
    paths = (path for path in folder.rglob("*") if path.name != "status.json")
    return {path: path.is_file() and path.read_bytes() for path in paths}
