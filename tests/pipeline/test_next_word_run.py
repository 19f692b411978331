"""What one default run leaves behind."""

import json
import math
import re
import shutil
import sqlite3
import subprocess
import sys
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pytest
import tensorflow as tf
from scipy.special import expit, softmax
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

import textmill
from tests import corpora
from textmill.corpus.keys import record_id
from textmill.corpus.packs import first_records
from textmill.tasks.next_word.ngram_table import LOG_COUNTS

STEPS = ["example_gen", "statistics_gen", "example_validator", "served_model", "transform"]
STEPS += ["trainer", "evaluator", "gate", "pusher"]


@pytest.fixture(scope="module")
def model(writer):
    return textmill.load(writer.workspace)


def test_the_summary(writer):
    summary = writer.summary
    assert (summary["status"], summary["version"], summary["warm_start"]) == ("pushed", 1, False)
    assert sum(summary["records"].values()) == 1300
    assert {*STEPS, "total"} <= summary["seconds"].keys()
    # The sentences have 6 * 12 * 5 * 6 forms and 13 tokens or so, which puts the floor near 1.8.
    assert 1.7 < summary["metrics"]["perplexity"] < 2.2
    assert summary["metrics"]["top1"] < summary["metrics"]["top3"]


def test_progress_is_plain_lines_with_no_library_noise(writer):
    assert "Tokenize" in writer.messages
    assert not any(noise in writer.messages for noise in ("\x1b", "\r", "absl", "WARNING", "cuda"))


def test_every_step_is_in_the_metadata_store(writer):
    (store,) = writer.workspace.glob("pipelines/*/metadata.sqlite")
    contexts = {name for (name,) in sqlite3.connect(store).execute("select name from Context")}
    assert {f"textmill.{step}" for step in STEPS} <= contexts


def votes(history, network, followers, frequencies, weights):
    """The mixture's, one by one."""
    of_ngrams, of_the_text = weights
    for length in range(1, min(len(history), 5) + 1):
        seen = followers[tuple(history[-length:])]
        for word, count in seen.items():
            if count > 1:
                stored = (
                    LOG_COUNTS[abs(LOG_COUNTS - np.log(n)).argmin()] for n in (count, seen.total())
                )
                features = np.r_[1, *stored, np.log(max(network[word], 1e-12))]
                yield word, math.exp(features @ of_ngrams[:, length - 1])
    for place, word in enumerate(history[1:], start=1):
        same = [history[max(place - n, 0) : place] == history[-n:] for n in (1, 2, 3)]
        sizes = len(history) - place, len(history), 1, max(network[word], 1e-12), frequencies[word]
        yield word, math.exp(np.r_[1, np.log(sizes), same] @ of_the_text[:, 0])


def test_the_evaluators_perplexity_equals_an_independent_computation(writer, model):
    embedding, bias, kernel, recurrent_kernel, gate_bias = (
        w.numpy() for w in model.saved_model.weights
    )
    ids = {t.decode().strip("\x01"): n for n, t in enumerate(model.saved_model.tokens.numpy(), 3)}
    held_out = [line for line in corpora.sentences(1200) if record_id(line) % 10**6 < 50_000]

    def encode(line):
        return [2, *(ids[word] for word in re.findall(r"\w+|\S", line)), 2]

    followers, mixture = defaultdict(Counter), model.saved_model.mixture
    [split] = writer.workspace.glob("pipelines/*/example_gen/examples/*/Split-train")
    for record in map(encode, first_records(str(split.parent), "train", 10**6).texts):
        for end in range(len(record)):
            for start in range(max(end - 5, 0), end):
                followers[tuple(record[start:end])][record[end]] += 1
    tables = (
        followers,
        np.exp(mixture.log_frequencies.numpy()),
        [one.numpy() for one in mixture.weights],
    )
    losses = []
    for record in map(encode, held_out):
        output = cell = np.zeros(len(recurrent_kernel))
        for read, (current, following) in enumerate(pairwise(record), start=1):
            gates = embedding[current] @ kernel + output @ recurrent_kernel + gate_bias
            input_gate, forget_gate, cell_gate, output_gate = np.split(gates, 4)
            cell = expit(forget_gate) * cell + expit(input_gate) * np.tanh(cell_gate)
            output = expit(output_gate) * np.tanh(cell)
            network = softmax(embedding @ output + bias)
            mixed = network.copy()
            for word, weight in votes(record[:read], network, *tables):
                mixed[word] += weight
            losses.append(-math.log(mixed[following] / mixed.sum()))
    metrics = writer.summary["metrics"]
    assert metrics["tokens"] == len(losses)
    assert metrics["perplexity"] == pytest.approx(math.exp(np.mean(losses)), rel=1e-4)
    size = sum(len(line.encode()) + 1 for line in held_out)
    assert metrics["bits_per_byte"] == pytest.approx(sum(losses) / math.log(2) / size, rel=1e-4)
    assert model.score(held_out)["perplexity"] == pytest.approx(metrics["perplexity"], rel=1e-4)


def test_samples_read_like_the_corpus(model):
    samples = model.generate(samples=20, seed=0)
    assert samples == model.generate(samples=20, seed=0)
    assert len(set(samples) & {*corpora.sentences(10**6), corpora.CHORUS}) >= 17


def test_a_line_that_occurs_a_hundred_times_is_learned(model):
    assert model.generate(corpora.CHORUS.split()[0], temperature=0) == [corpora.CHORUS]


def test_fifty_words_do_not_loop(model):
    words = model.generate(words=50, seed=1)[0].split()
    assert len(words) == 50
    assert len({tuple(words[start : start + 6]) for start in range(45)}) == 45


def test_suggestions(model):
    assert {found.word for found in model.suggest("A sailor bakes ", 3)} == {
        "fresh",
        "apple",
        "small",
    }
    assert model.suggest("A sailor bakes small cakes at the cafe\u0301")[0].word == "café"
    assert model.suggest("A zebra mends torn ")[0].word == "sails"


_ONLY_TENSORFLOW = """
import json, sys, tensorflow as tf
model = tf.saved_model.load(sys.argv[1])
text = tf.constant(["A sailor sings ", ""])
options = dict(max_words=9, stop_at_end=True, temperature=0.0, top_k=0, top_p=1.0, seed=1)
options = {name: tf.constant([value] * 2) for name, value in options.items()}
print(json.dumps([
    model.signatures["serving_default"](text=text)["words"][0, 0].numpy().decode(),
    model.signatures["generate"](prompt=text, **options)["text"][0].numpy().decode(),
    float(model.signatures["score"](text=text)["log_probability"][0]),
]))
assert not {"textmill", "tfx", "tensorflow_transform"} & set(sys.modules)
"""


def test_a_version_works_alone_with_only_tensorflow(writer, model, tmp_path):
    _, workspace = writer.copy_to(tmp_path)
    moved = shutil.move(workspace / "serving" / "1", tmp_path / "elsewhere")
    shutil.rmtree(workspace)
    assert str(writer.workspace).encode() not in (moved / "saved_model.pb").read_bytes()
    printed = subprocess.check_output([sys.executable, "-c", _ONLY_TENSORFLOW, moved], cwd=tmp_path)
    assert json.loads(printed) == [
        model.suggest("A sailor sings ")[0].word,
        model.generate("A sailor sings ", words=None, temperature=0)[0],
        pytest.approx(model.score("A sailor sings ")["log_probability"]),
    ]


def test_every_signature_has_a_warm_up_request_that_runs(writer, model):
    path = writer.workspace / "serving/1/assets.extra/tf_serving_warmup_requests"
    logs = map(PredictionLog.FromString, tf.data.TFRecordDataset(str(path)).as_numpy_iterator())
    requests = {
        log.predict_log.request.model_spec.signature_name: log.predict_log.request for log in logs
    }
    assert requests.keys() == {"serving_default", "complete", "generate", "score"}
    for name, request in requests.items():
        inputs = {key: tf.make_ndarray(value) for key, value in request.inputs.items()}
        assert all(len(output) == 1 for output in model.call(name, **inputs).values())
