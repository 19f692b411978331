"""When a `needed` test fails, the library has been mended: delete the workaround."""

import subprocess
import sys

import pytest

from textmill.workarounds.slow_imports import _OPTIONAL, _UNCALLED


def python(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)


def test_hiding_imports_is_needed(monkeypatch):
    monkeypatch.delenv("TF_USE_LEGACY_KERAS", raising=False)  # Transform sets it on import
    done = python(
        "import sys, tensorflow; print('keras' in sys.modules); import tfx.components;"
        f"print(*(name in sys.modules for name in {_OPTIONAL + _UNCALLED}))"
    )
    assert done.stdout.split() == ["True"] * (1 + len(_OPTIONAL + _UNCALLED)), done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the older TFDV in its lock")
def test_importing_tfx_before_tfdv_is_needed():
    assert "sql_util" in python("import tensorflow_data_validation").stderr
