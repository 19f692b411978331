import json
import os
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from tests import corpora
from tests.command import textmill
from tests.encoders import PIECES, write_encoder
from tests.loopback import Handler, listening
from textmill.models.encodings import Encodings
from textmill.models.sentence_encoder import SentenceEncoder
from textmill.schemas.errors import InputError
from textmill.text.encoder_files import find_encoder

# The first values of sentence-transformers' own vectors.
REFERENCE = json.loads(Path(__file__).with_name("reference_vectors.json").read_bytes())


@pytest.mark.slow
@pytest.mark.parametrize("name", REFERENCE)
def test_a_published_encoder_gives_the_vectors_of_sentence_transformers(name):
    try:
        encoder = SentenceEncoder(find_encoder(name))
    except InputError as error:
        pytest.skip(str(error))
    texts, expected = zip(*REFERENCE[name].items(), strict=True)
    found = encoder.encode(tf.constant(texts)).numpy()
    np.testing.assert_allclose(found[:, : len(expected[0])], expected, atol=5e-4)


def test_a_texts_vector_is_its_own_in_any_batch(tmp_path):
    encode = SentenceEncoder(find_encoder(str(write_encoder(tmp_path)))).encode
    texts = ["", "Lovely.", "中文 🎵", *corpora.sentences(90), "a " * 22, "a " * 22 + "b" * 10_000]
    together = encode(tf.constant(texts)).numpy()
    alone = [encode(tf.constant([text]))[0] for text in texts]
    np.testing.assert_allclose(together, alone, atol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(together[-1], together[-2], atol=1e-5)
    assert encode(tf.constant([], tf.string)).shape[0] == 0


def test_its_ops_are_tensorflows_or_in_the_libraries_that_tensorflow_serving_links(tmp_path):
    """Those are `ops_lib` in tensorflow_text/BUILD, which has these three."""
    encode = SentenceEncoder(find_encoder(str(write_encoder(tmp_path)))).encode
    graph = encode.get_concrete_function().graph.as_graph_def()
    nodes = [*graph.node, *(node for one in graph.library.function for node in one.node_def)]
    assert {node.op for node in nodes if not hasattr(tf.raw_ops, node.op)} == {
        "FastBertNormalize",
        "FastWordpieceTokenizeWithOffsets",
        "NormalizeUTF8",
    }


def test_a_record_is_encoded_once_and_forgotten_when_it_goes(tmp_path):
    def night(texts, encoder="a"):
        asked, encodings = [], Encodings()
        encodings.load(tmp_path)
        found = encodings.of(
            texts, encoder, lambda new: asked.extend(new) or np.array([[len(t)] for t in new])
        )
        assert found[:, 0].tolist() == [*map(len, texts)]
        encodings.save(tmp_path)
        return asked

    assert night([b"x", b"yy", b"x"]) == [b"x", b"yy"]
    assert night([b"yy", b"zzz"]) == [b"zzz"]
    assert night([b"x", b"yy"]) == [b"x"]
    assert night([b"x"], encoder="b") == [b"x"]
    os.truncate(tmp_path / "encodings.npz", 100)
    assert night([b"x"], encoder="b") == [b"x"]


class _NoSuchModel(Handler):
    def do_GET(self):
        self.reply(404, {"error": "Repository not found"})


@pytest.mark.parametrize("fault", ["unknown", "unreachable", "other type", "cut", "no extra"])
def test_an_unusable_encoder_is_refused_in_one_line_before_training(tmp_path, fault):
    corpus = corpora.write_table(tmp_path / "rows.csv", corpora.reviews(50))
    model = {"model_type": "mpnet"} if fault == "other type" else {}
    name = write_encoder(tmp_path / "encoder", **model)
    with listening(_NoSuchModel) as hub:
        env = os.environ | {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "cache")}
        if fault in ("unknown", "unreachable"):
            name, env = "no-such-model", env | {"HF_HUB_OFFLINE": str(int(fault != "unknown"))}
        elif fault == "cut":
            os.truncate(name / "model.safetensors", 5_000)
        elif fault == "no extra":
            (tmp_path / "sitecustomize.py").write_text(
                "import sys; sys.modules['safetensors'] = None"
            )
            env["PYTHONPATH"] = os.pathsep.join([str(tmp_path), env.get("PYTHONPATH", "")])
        command = ["run", corpus, "--task=classify", "--encoder", name]
        (line,) = textmill(*command, cwd=tmp_path, env=env, expect=2).stderr.splitlines()
    causes = {"other type": "mpnet", "cut": "model.safetensors", "no extra": "`pretrained`"}
    assert causes.get(fault, "cannot be fetched") in line
    assert not (tmp_path / "textmill-workspace").exists()


def test_a_vocabulary_in_tokenizer_json_gives_the_same_vectors(tmp_path):
    older, newer = (write_encoder(tmp_path / name) for name in ("older", "newer"))
    (newer / "vocab.txt").unlink()
    ids = dict(sorted((piece, number) for number, piece in enumerate(PIECES)))
    (newer / "tokenizer.json").write_text(
        json.dumps({"model": {"type": "WordPiece", "vocab": ids}})
    )
    texts = tf.constant(["It is lovely.", "An odd one"])
    one, other = (SentenceEncoder(find_encoder(str(f))).encode(texts) for f in (older, newer))
    np.testing.assert_array_equal(one, other)
