"""Transform against the exported model's tokenizer, through the real pipeline."""

import random

import numpy as np
import pytest
import tensorflow as tf

from tests import corpora
from tests.in_process import textmill_json
from textmill.corpus.packs import read_packs
from textmill.models.dataset import Dataset
from textmill.runtime.model import load
from textmill.schemas.settings import Settings
from textmill.text.marks import BOUNDARY, PADDING, RESERVED, UNKNOWN
from textmill.text.tokenization import tokenize
from textmill.text.vocabulary import Vocabulary

pytestmark = pytest.mark.xdist_group("transform")

CAP = 60
RANGES = [(0x21, 0x7E), (0xA1, 0x17F), (0x400, 0x44F), (0x900, 0x94D), (0xE01, 0xE3A)]
RANGES += [(0x2000, 0x2027), (0x3000, 0x30FF), (0xAC00, 0xAC40), (0x1F600, 0x1F640), (1, 8)]


def unicode_paragraphs():
    chance = random.Random(0)

    def word():
        low, high = chance.choice(RANGES)
        return "".join(chr(chance.randint(low, high)) for _ in range(chance.randint(1, 3)))

    words = [word() for _ in range(150)] + ["<unk>", "<start>", "<end>", "me@example.org"] * 5
    # One name is in a record, one in a record and its copy, and one in a record's passages.
    long = "\n".join(f"kwazi {word()}" for _ in range(4_000))
    return [long, f"x{' quixote' * 201}", *[f"x{' vexjumbo' * 201}"] * 2] + [
        "x"
        + "".join(
            w + chance.choice(["", " ", " ", "\u00a0", "\nx"]) for w in chance.sample(words, 8)
        )
        for _ in range(400)
    ]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unicode")
    corpus = corpora.write_lines(folder / "text.txt", [f"{p}\n" for p in unicode_paragraphs()])
    settings = [f"text.vocabulary_size={CAP}", "text.lowercase=true", "gate.enabled=false"]
    settings += ["training.max_steps=2", "model.bidirectional=true", "model.context=4"]
    textmill_json(
        *("run", corpus, "--unit=paragraph", "--workspace", folder / "workspace"),
        *(f"--set={setting}" for setting in settings),
    )
    (root,) = (folder / "workspace" / "pipelines").iterdir()
    (examples,) = root.glob("example_gen/examples/*")
    packs = read_packs(str(examples), "train")
    texts = {key: text for pack in packs for key, text in zip(pack.keys, pack.texts, strict=True)}
    (block,) = Dataset([f"{root}/transform/transformed_examples/*/Split-train/*"], 10**6).blocks()
    return load(folder / "workspace"), [texts[key] for key in block.keys], block


def test_training_and_serving_tokenize_alike(run):
    model, texts, block = run
    tokens = [token.decode() for token in model.saved_model.tokens.numpy()]
    settings = Settings.model_validate(model.card.settings)
    ids = Vocabulary(tokens, settings.tokenizer).encode(tokenize(tf.constant(texts), settings))
    assert block.ids.tolist() == [i for record in ids.to_list() for i in [*record, BOUNDARY]]

    # The exported graph reveals its ids through the frequencies that it looks up for them.
    counts = np.bincount(block.ids).astype(float)
    counts[UNKNOWN] += 1
    expected = np.add.reduceat(
        np.log(counts[block.ids] / counts.sum()), block.counts.cumsum() - block.counts
    )
    scores = model.call("score", text=texts)
    assert scores["tokens"].tolist() == block.counts.tolist()
    np.testing.assert_allclose(scores["trivial_log_probability"], expected, rtol=1e-4)


def test_words_past_the_cap_are_unknown_and_no_key_is_repeated(run):
    model, _, block = run
    tokens = model.saved_model.tokens.numpy().tolist()
    assert len(set(tokens)) == len(tokens) == CAP
    assert b"\n" in tokens
    assert set(block.ids) == set(range(UNKNOWN, RESERVED + CAP))


def test_a_word_that_one_record_repeats_is_unknown(run):
    model, texts, _ = run
    for name in ("quixote", "vexjumbo", "kwazi"):
        assert any(name in text for text in texts)
        assert name.encode() not in model.saved_model.tokens.numpy().tolist()


def test_each_target_has_the_window_before_it(run):
    record = run[2].take(np.array([7]))
    padded = [PADDING] * 3 + [BOUNDARY, *record.ids]
    assert record.prefixes.tolist() == [padded[i : i + 4] for i in range(len(record.ids))]


def test_a_bidirectional_model_generates(run):
    (sample,) = run[0].generate("x", words=3, seed=0)
    assert sample.startswith("x")
    assert len(sample) > 3
