import subprocess
import sys

_PROGRAM = """
import sys, textmill
textmill.load(sys.argv[1]).suggest("The ")
assert not {"keras", "tfx", "matplotlib"} & set(sys.modules)
import keras, tensorflow
assert tensorflow.keras.optimizers.Adam is keras.optimizers.Adam
"""


def test_using_a_model_loads_no_keras_and_leaves_it_whole(writer, monkeypatch):
    monkeypatch.delenv("TF_USE_LEGACY_KERAS", raising=False)  # Transform sets it on import
    command = [sys.executable, "-c", _PROGRAM, writer.workspace]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
