"""A new task and a new tokenizer take a line each in the registry, and nothing else."""

import ast
import os
import re
from pathlib import Path

import pytest

import textmill as api
from tests import corpora
from tests.command import textmill, textmill_json
from textmill.schemas.registry import TASKS, TOKENIZERS

# Python runs this as each of the run's processes starts, as if the lines stood in the registry.
REGISTRATION = """
from textmill.schemas.registry import TASKS, TOKENIZERS

TASKS.register("rating", "tests.tasks.toy:RATING")
TOKENIZERS.register("slashes", "tests.tasks.toy:SLASHES")
"""
STARS = {"bad": "1", "so-so": "2", "good": "3"}
ROOT = Path(__file__).parents[2]


@pytest.mark.slow
def test_a_toy_task_and_tokenizer_go_through_the_real_pipeline(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(REGISTRATION)
    place = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}"}}
    rows = [(text.replace(" ", "/"), STARS[mood]) for text, mood in corpora.reviews(900, [*STARS])]
    command = ["run", "rated.csv", "--task=rating", "--set=text.tokenizer=slashes"]
    command += ["--set=text.mask_secrets=false"]

    corpora.write_table(tmp_path / "rated.csv", rows[:800])
    first = textmill(*command, **place)
    assert "The candidate beats always answering 2." in first.stdout
    assert re.search(r"Test +0\.[01]\d stars off", first.stdout)

    corpora.write_table(tmp_path / "rated.csv", rows)
    second = textmill_json(*command, **place)
    assert (second["version"], second["warm_start"]) == (2, True)
    assert "than version 1 in mean error" in second["reason"]
    assert "Mean error" in (tmp_path / second["report"]).read_text()

    model = api.load(tmp_path / "textmill-workspace")
    assert b"superb." in model.saved_model.tokens.numpy()
    found = model.call("serving_default", text=["It/is/awful.", "It/is/superb."])
    assert found["stars"].round().tolist() == [1, 3]
    assert "with --task rating" in textmill("suggest", "It/", expect=2, **place).stderr


def test_no_code_outside_a_seam_compares_a_name():
    networks = {name for task in TASKS.values() for name in task.networks}
    names = {*TASKS, *TOKENIZERS, *networks}
    found = [
        f"{file.relative_to(ROOT)}:{node.lineno}"
        for file in (ROOT / "textmill").rglob("*.py")
        if file.name != "formats.py"  # a migration knows the names of its own day
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Compare)
        and any(isinstance(part, ast.Constant) and part.value in names for part in ast.walk(node))
    ]
    assert found == []
