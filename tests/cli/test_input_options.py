import json
import os

import pytest

from tests.command import textmill, textmill_json
from tests.corpus import samples
from tests.corpus.helpers import write

TEXT = "Zoë 한글 😀"


@pytest.mark.parametrize(
    "environment",
    [
        {"PYTHONIOENCODING": "ascii"},
        {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    ],
)
def test_stdout_that_is_not_utf8(tmp_path, environment):
    path, options = write(tmp_path / "a.txt", TEXT), {"env": os.environ | environment}
    assert textmill_json("inspect", path, **options)["sample"] == [TEXT]
    shown = json.dumps(TEXT)[1:-1] if "PYTHONIOENCODING" in environment else TEXT
    assert shown in textmill("inspect", path, **options).stdout


def test_authors_and_several_columns(tmp_path):
    chat = write(tmp_path / "a.txt", samples.whatsapp(["One", "Two"]))
    assert "Ada (2)" in textmill("inspect", chat, "--author", "Ben").stdout
    table = write(tmp_path / "a.csv", "a,b\none,two\n")
    printed = textmill("inspect", table, "--text-column", "b", "--text-column", "a").stdout
    assert "a (text), b (text)" in printed
    assert "two one" in printed
