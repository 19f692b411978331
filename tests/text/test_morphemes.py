import os
import sys

import pytest

from tests.command import textmill
from textmill.schemas.errors import InputError
from textmill.text import morphemes
from textmill.text.marks import ATTACHED


def test_the_notebooks_example():
    split = morphemes.split_morphemes("살아있음을 그대에게 난 감사해요")
    assert split.replace(ATTACHED, "") == "살아있 음 을 그대 에게 난 감사해요"
    assert split.replace(f" {ATTACHED}", "") == "살아있음을 그대에게 난 감사해요"


@pytest.mark.parametrize("text", ["", " ", "\n", "\t \n"])
def test_blank_text(text):
    assert not morphemes.split_morphemes(text).strip()


def test_secrets_stay_whole_for_the_tokenizer_to_mask():
    key = "sk-" + "a1B2c3D4" * 3
    assert key in morphemes.split_morphemes(f"열쇠는 {key} 입니다").split()


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "konlpy.tag", None)
    with pytest.raises(InputError, match=r"pip install .*\[korean\]"):
        morphemes.analyser.__wrapped__()


def test_missing_java_names_its_install_command(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import jpype\n"
        "def missing(): raise jpype.JVMNotFoundException('No JVM shared library file found')\n"
        "jpype.getDefaultJVMPath = missing\n"
    )
    (tmp_path / "song.txt").write_text("난 감사해요", encoding="utf-8")
    done = textmill(
        *("run", "song.txt", "--recipe", "korean-lyrics"),
        expect=2,
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
    )
    assert "apt install default-jre-headless" in done.stderr
