import subprocess
import sys

import textmill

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


def test_a_model_writes_the_same_text_uncompiled(writer):
    compiled, plain = (textmill.load(writer.workspace, compiled=flag) for flag in (True, False))
    assert compiled.generate("The", words=20, seed=3) == plain.generate("The", words=20, seed=3)
    assert ["_compiled_generate" in vars(model) for model in (compiled, plain)] == [True, False]
