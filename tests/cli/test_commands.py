import json
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse

from tests import command, corpora
from tests.in_process import textmill, textmill_json
from textmill.corpus.demo import language_reference
from textmill.text.display import visible


@pytest.mark.parametrize(
    "arguments", [["--help"], ["run", "--help"], ["recipes"], ["inspect", __file__]]
)
def test_commands_without_a_model_load_no_tensorflow(arguments):
    timed = [sys.executable, "-X", "importtime", "-m", "textmill", *arguments]
    imports = subprocess.run(timed, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"tensorflow", "tfx", "apache_beam"}


def test_generate(writer):
    done = command.textmill(
        "generate", "A sailor", "--words=4", "--samples=2", "--workspace", writer.workspace
    )
    assert [len(line.split()) for line in done.stdout.splitlines()] == [6, 6]
    assert done.stderr == ""


def test_suggest(writer):
    found = textmill_json("suggest", "Her tea", "--workspace", writer.workspace)
    assert found == {"suggestions": [{"word": "teacher", "probability": pytest.approx(1)}]}


def test_complete(writer):
    found = textmill_json("complete", "Her tea", "--after=ch, yes", "--workspace", writer.workspace)
    edit = {"text": "teacher", "start": 4, "end": 9, "probability": pytest.approx(1, abs=0.01)}
    assert found == {"completions": [edit]}


def test_score(writer):
    found = textmill_json("score", writer.corpus, "--workspace", writer.workspace)
    assert found["perplexity"] == pytest.approx(writer.summary["metrics"]["perplexity"], rel=0.1)


def test_versions(writer):
    found = textmill_json("versions", "--workspace", writer.workspace)
    assert found["serving"] == found["versions"][0]["version"] == 1
    assert found["versions"][0]["metrics"] == writer.summary["metrics"]
    assert "1 serving" in textmill("versions", "--workspace", writer.workspace).stdout


def test_embeddings_pair_up_row_for_row(writer, tmp_path):
    textmill("embeddings", tmp_path, "--workspace", writer.workspace)
    words = (tmp_path / "meta.tsv").read_text(encoding="utf-8").splitlines()
    vectors = np.loadtxt(tmp_path / "vecs.tsv", delimiter="\t")
    assert len(words) == len(vectors) == writer.summary["vocabulary_size"] - 2
    directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest = 1 + np.argsort(-directions[1:] @ directions[words.index("bakes")])[1]  # not <unknown>
    found = textmill_json("neighbours", "bakes", "--workspace", writer.workspace)
    assert found["neighbours"][0]["word"] == words[nearest]


def test_vectorize_gives_the_notebooks_values(tmp_path):
    texts = [
        "자연어 처리 알고리즘",
        "자연어 처리 방법",
        "자연어 NLP 알고리즘 알고리즘",
        "자연어 처리 전문가",
    ]
    corpora.write_lines(tmp_path / "texts.txt", texts)
    textmill("vectorize", "texts.txt", "--mode", "tfidf", cwd=tmp_path)
    words = json.loads((tmp_path / "matrix.words.json").read_bytes())
    third = sparse.load_npz(tmp_path / "matrix.npz").toarray()[2]
    found = {word: round(value, 4) for word, value in zip(words, third, strict=True) if value}
    assert found == {"자연어": 0.5878, "알고리즘": 1.4346, "nlp": 1.0986}


def test_inspect_prints_corpus_text_as_text(tmp_path):
    rows = [
        ("[red]x[/red] :smile: \x1b]0;title" + " and more text" * 20, "[b]"),
        ("plain", "b"),
        ("", "b"),
    ]
    table = corpora.write_table(tmp_path / "t.csv", rows)
    printed = textmill("inspect", table).stdout
    assert "[red]x[/red] :smile: \\x1b]0;title" in printed
    assert "[b] (1)" in printed
    found = textmill_json("inspect", table)
    assert (found["files"], found["records"], found["skipped"]) == (1, 2, {"empty": 1})
    assert found["sample"][0] == rows[0][0]


def test_control_characters_are_spelled_out():
    assert visible("a\x1b]0;x\x07\x9b\r\n\té") == "a\\x1b]0;x\\x07\\x9b\\r\n\té"


def test_the_demo_corpus_is_prose():
    sentences = language_reference()
    assert len(sentences) == len(set(sentences)) > 1000
    assert not any(">>>" in sentence or "::=" in sentence for sentence in sentences)
