"""Real runs that must not replace the served model."""

import random

import pytest

from benchmarks.night_kinds import log_lines
from tests import corpora, in_process
from tests.command import snapshot
from tests.faults import add_text
from tests.in_process import textmill, textmill_json


@pytest.mark.runs
def test_a_worse_candidate_is_rejected_and_not_trained_again(writer, tmp_path):
    corpus, workspace = writer.copy_to(tmp_path)
    before = snapshot(workspace / "serving")
    command = ["run", corpus, "--workspace", workspace, "--set", "training.max_steps=40"]
    summary = textmill_json(*command, expect=3)
    assert (summary["status"], summary["version"]) == ("rejected", 1)
    assert "worse than version 1" in summary["reason"]  # though the n-gram counts make up for it
    assert snapshot(workspace / "serving") == before

    weights = "variables/variables.data-00000-of-00001"
    candidates = workspace.glob(f"pipelines/*/trainer/model/*/*/{weights}")
    candidate = max(candidates, key=lambda path: path.stat().st_mtime)
    first_weights = candidate.read_bytes()

    again = textmill_json(*command, expect=3)
    assert again["seconds"].keys() == {"total"}
    assert again["metrics"] == summary["metrics"]

    accepted = textmill_json(*command, "--accept")
    assert (accepted["status"], accepted["version"]) == ("pushed", 2)
    assert {"example_gen", "transform"} <= set(accepted["cached"])
    assert (workspace / "serving/2" / weights).read_bytes() == first_weights, (
        "same seed, same model"
    )


@pytest.mark.slow
def test_a_log_among_the_text_is_named(writer, tmp_path):
    corpus, workspace = writer.copy_to(tmp_path)
    log = corpora.write_lines(tmp_path / "app.log", log_lines(500, random.Random(0)))
    summary = in_process.run([corpus, log], workspace)
    assert (summary.status, summary.version) == ("rejected", 1)
    assert "app.log" in summary.reason


@pytest.mark.slow
def test_a_warm_start_that_is_rejected_is_tried_again_from_scratch(writer, tmp_path, monkeypatch):
    corpus, workspace = writer.copy_to(tmp_path)
    add_text(corpus, 0)
    monkeypatch.setattr("textmill.models.warm_start._RATE", 0.0)
    monkeypatch.setattr("textmill.models.warm_start.WarmStart.copy_weights", lambda *_: None)
    # Two starts from scratch on this corpus differ by 5%.
    summary = in_process.run(corpus, workspace, settings={"gate.tolerance": 0.2})
    assert (summary.status, summary.version, summary.warm_start) == ("pushed", 2, False)
    assert summary.start_reason == "the gate turned a warm start down"
    assert not (workspace / "start-cold").exists()


@pytest.mark.slow
def test_a_smaller_vocabulary_cannot_win(writer, tmp_path):
    corpus, workspace = writer.copy_to(tmp_path)
    settings = "--set=text.vocabulary_size=3", "--set=training.epochs=1"
    summary = textmill_json("run", corpus, "--workspace", workspace, *settings, expect=3)
    assert summary["vocabulary_size"] == 3 + 3
    assert summary["metrics"]["perplexity"] < writer.summary["metrics"]["perplexity"]
    assert summary["metrics"]["bits_per_byte"] > writer.summary["metrics"]["bits_per_byte"]


@pytest.mark.slow
def test_random_words_are_not_pushed(tmp_path):
    chance, words = random.Random(0), [f"word{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    # Every line is as long as the next, so its end is easy to predict, which must not count.
    lines = [" ".join(chance.choices(words, k=6)) for _ in range(1500)]
    corpus = corpora.write_lines(tmp_path / "noise.txt", lines)
    options = "--workspace", tmp_path / "workspace", "--accept", "--set=training.epochs=4"
    done = textmill("run", corpus, *options, expect=3)
    assert "does not beat plain word frequencies" in done.stderr
    assert not any((tmp_path / "workspace" / "serving").iterdir())


def test_another_corpus_is_refused_before_training(writer, tmp_path):
    corpus, workspace = writer.copy_to(tmp_path)
    corpora.write_lines(corpus, [line.replace(",", " and") for line in corpora.sentences(1200)])
    summary = textmill_json("run", corpus, "--workspace", workspace, expect=3)
    assert all(
        words in summary["reason"] for words in ("another corpus", "--workspace", "--accept")
    )
    assert "transform" not in summary["seconds"]


def test_another_language_is_refused_before_training(writer, tmp_path):
    corpus, workspace = writer.copy_to(tmp_path)
    shifted = str.maketrans("aeiou", "ouaei")
    corpora.write_lines(corpus, [line.translate(shifted) for line in corpora.sentences(1200)])
    assert "another language" in textmill("run", corpus, "--workspace", workspace, expect=3).stderr
