"""textmill_lite.py, beside the SavedModel."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema

import textmill as api
from tests import corpora
from tests.export.exports import mixed_texts
from textmill.runtime.completion import Completions
from textmill.runtime.portable import textmill_lite
from textmill.tasks.next_word.keystrokes import share_saved

pytestmark = pytest.mark.xdist_group("export")


def cursors(count):
    words = ["See ", "you ", "on ", "mon", "credit ", "ca", "dar", "Quu", "我们", "Zed ", "muza "]
    for number, text in enumerate(mixed_texts(count, words * 6)):
        yield (
            "a b c " * 300 * (number % 50 == 0) + text[: len(text) * 3 // 4],
            text[len(text) * 3 // 4 :],
        )


def test_the_tokens_are_the_saved_models(tokenizing):
    folder, texts, tokens = tokenizing
    assert [*map(textmill_lite.load(folder).tokenize, texts)] == tokens


def test_the_edits_are_the_saved_models(guarded):
    model, saved = guarded.load(), tf.Module()
    saved.completion, saved.signatures = guarded.saved.completion, {"complete": None}
    complete = Completions(saved, guarded.settings.cleaning)
    for text, after in cursors(200):
        own, theirs = model.complete(text, after, 10), complete(text, after)
        assert [one[3] for one in own] == pytest.approx([one[3] for one in theirs], abs=0.01)
        assert {one[:3] for one in own if one[3] > 0.05} <= {one[:3] for one in theirs}


def test_masking_and_the_never_offer_list_hold(guarded):
    def offered(text):
        return " ".join(one.text for one in guarded.load().complete(text, top=10)).lower()

    assert "zedekiah" in offered("Zedekiah wrote. Zed")
    assert "zedekiah" not in offered("zedekiah@example.com wrote. zed")
    assert "limit" in offered("The credit ")
    assert "card" not in offered("The credit ") + offered("CRÉDIT-ca")
    assert "darn" not in offered("The dar") + offered("Darn. dar")


def test_int8_saves_as_many_keystrokes(completer):
    texts, model = corpora.sentences(1230)[1200:], completer.load()
    saved = api.load(completer.saved.workspace, compiled=False)
    assert share_saved(texts, model.complete).value == pytest.approx(
        share_saved(texts, saved.complete).value, abs=0.005
    )
    for text in ("The miller ba", "The miller bakes", "A sailor sings sad "):
        assert model.suggest(text, 1)[0].word == saved.suggest(text, 1)[0].word
    with ThreadPoolExecutor(4) as pool:
        assert [*pool.map(model.complete, texts)] == [*map(model.complete, texts)]


@pytest.mark.parametrize("name", ["completer", "classifier"])
def test_the_weights_are_int8_and_the_ops_built_in(name, request):
    content = (request.getfixturevalue(name).folder / "model.tflite").read_bytes()
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    assert not any(op.customCode for op in model.operatorCodes)
    stored = [
        t for g in model.subgraphs for t in g.tensors if model.buffers[t.buffer].data is not None
    ]
    large = [
        t for t in stored if len(t.shape) == 2 and min(t.shape) > 1 and np.prod(t.shape) > 4096
    ]
    assert schema.TensorType.INT8 in {t.type for t in stored}
    assert schema.TensorType.FLOAT32 not in {t.type for t in large}


def test_the_labels_are_the_saved_models(classifier):
    texts = [text for text, _ in corpora.reviews(950)[900:]]
    texts += [
        *mixed_texts(300, ["superb ", "awful "] * 9),
        "superb " * 70,
        "x" * 99,
        "awful " * 900,
    ]
    own = classifier.load().classify(texts, top=2)
    saved = api.load(classifier.saved.workspace).classify_records(texts, 2, None, False)
    for one, other in zip(own, saved, strict=True):
        assert one.label == other.label or other.probability < 0.52
        assert dict(one.labels) == pytest.approx(dict(other.labels), abs=0.02)


def test_what_it_cannot_answer_is_refused(classifier, completer):
    with pytest.raises(ValueError, match="10,000 tokens at most"):
        classifier.load().classify("a " * 10_001)
    with pytest.raises(ValueError, match="top must be"):
        completer.load().suggest("a", top=0)
    with pytest.raises(ValueError, match="completes no text"):
        classifier.load().complete("a")
    with pytest.raises(ValueError, match="gives no labels"):
        completer.load().classify("a")


DAMAGE = [
    ("model.tflite", lambda old: old[:-9], "is damaged"),
    ("model.tflite", lambda old: old[:999] + bytes([old[999] ^ 1]) + old[1000:], "is damaged"),
    ("text.json", lambda old: old[:-9], "is damaged"),
    ("text.json", lambda old: old.replace(b'"good"', b'"food"'), "is damaged"),
    ("text.json", lambda old: b"[]", "is damaged"),
    ("text.json", lambda old: old.replace(b'"format":1', b'"format":2'), "newer format"),
]


def damaged_copy(folder, target, name, change):
    target.mkdir()
    for own in ("model.tflite", "text.json"):
        shutil.copy(folder / own, target)
    (target / name).write_bytes(change((folder / name).read_bytes()))
    return target


@pytest.mark.parametrize(("name", "change", "message"), DAMAGE)
def test_a_damaged_or_newer_export_is_refused(classifier, tmp_path, name, change, message):
    with pytest.raises(textmill_lite.ExportError, match=message) as refusal:
        textmill_lite.load(damaged_copy(classifier.folder, tmp_path / "copy", name, change))
    assert "\n" not in str(refusal.value)


def test_it_runs_with_only_its_requirements(completer, classifier, tmp_path):
    uv, python = Path(sys.executable).with_name("uv"), tmp_path / "bin" / "python"
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, tmp_path], check=True)
    install = [uv, "pip", "install", "-q", "--python", python, "-r", "requirements.txt"]
    subprocess.run(install, cwd=completer.folder, check=True)
    script = """import textmill_lite
print(textmill_lite.load().complete("My sister bak")[0].text.split()[0])
print(textmill_lite.load("../classifier").classify("It is superb.")[0].label)"""
    command = [python, "-B", "-E", "-c", script]
    assert subprocess.check_output(command, cwd=completer.folder).split() == [b"bakes", b"good"]
