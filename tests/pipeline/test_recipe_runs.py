"""Recipes through the real pipeline."""

import random

import pytest

import textmill
from tests import corpora, in_process
from tests.command import SHARED_DATA, needs_shared_data


@needs_shared_data
@pytest.mark.slow
def test_the_ballad_is_learned_by_heart(tmp_path):
    summary = in_process.run(SHARED_DATA / "lanigan", tmp_path, recipe="ballad")
    # The notebook has 41,215 parameters. Our two further reserved tokens take 105 each.
    assert (summary.vocabulary_size, summary.parameters) == (262 + 3, 41_215 + 2 * 105)
    assert summary.metrics["tokens"] == 453
    assert summary.metrics["top1"] >= 0.93
    assert summary.metrics["copying"] > 0.8
    model = textmill.load(tmp_path)
    assert model.generate("in the town of", words=3, temperature=0) == [
        "in the town of athy one jeremy"
    ]


@pytest.mark.slow
def test_korean_is_split_for_the_user_and_joined_again(tmp_path):
    chance = random.Random(0)
    subjects, deeds = (
        ["학생이", "친구가", "선생님이"],
        ["밥을 먹는다", "노래를 부른다", "책을 읽는다"],
    )
    lines = [f"{chance.choice(subjects)} 학교에서 {chance.choice(deeds)}" for _ in range(300)]
    corpus = corpora.write_lines(tmp_path / "song.txt", lines)
    quickly = {"training.batch_size": 8, "training.epochs": 20, "model.layers": [64]}
    summary = in_process.run(
        corpus, tmp_path / "workspace", recipe="korean-lyrics", settings=quickly
    )
    model = textmill.load(tmp_path / "workspace")
    assert summary.metrics["perplexity"] == pytest.approx(model.score(lines)["perplexity"], 1e-4)
    assert model.generate("친구가 학교에서 노래", words=1, temperature=0) == [
        "친구가 학교에서 노래를 부른다"
    ]
    for signature in model.saved_model.signatures.values():
        assert "morphemes" in signature.structured_input_signature[1]
