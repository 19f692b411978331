from functools import cache, partial

import numpy as np
import pytest
import tensorflow as tf

from tests.models import tiny
from textmill.models.grouping import in_length_groups
from textmill.text.ngrams import after_boundary
from textmill.text.tokenization import tokenize


@cache
def model(tokenizer):
    network, vocabulary = tiny.next_word({"text.tokenizer": tokenizer} | tiny.NETWORK_ALONE)
    return tiny.signature("serving_default", network, vocabulary), network, vocabulary


def suggest(*texts, tokenizer="word"):
    found = model(tokenizer)[0](list(texts))
    return [
        {word.decode(): chance for word, chance in zip(words, chances, strict=True) if word}
        for words, chances in zip(found["words"], found["probabilities"], strict=True)
    ]


def next_token_chances(text, tokenizer="word"):
    _, network, vocabulary = model(tokenizer)
    ids = after_boundary(vocabulary.encode(tokenize(tf.constant([text]), network.settings)))
    return tf.nn.softmax(network.logits(network.read_all(ids)))[-1].numpy(), vocabulary.spellings


def test_a_space_asks_for_the_next_word():
    chances, spellings = next_token_chances("the zebra")
    (found,) = suggest("the zebra ")
    assert all(word.isalpha() for word in found)
    assert list(found.values()) == sorted(found.values(), reverse=True)
    assert found == pytest.approx({word: chances[spellings.index(word)] for word in found})


@pytest.mark.parametrize(
    ("text", "words"),
    [("the ca", {"cat", "cart"}), ('a "th', {"the", "there"}), ("cat", {"cat"}), ("the zz", set())],
)
def test_an_unfinished_word_is_completed(text, words):
    (found,) = suggest(text)
    assert set(found) == words
    assert sum(found.values()) == pytest.approx(1 if words else 0)


def test_closing_punctuation_ends_a_word():
    first, second = suggest("the cat,", "the cat, ")
    assert first == pytest.approx(second)


@pytest.mark.parametrize("tokenizer", ["word", "character"])
def test_blank_rows_and_batches_are_harmless(tokenizer):
    empty, _, _, among = suggest("", " ", "\n", "the c", tokenizer=tokenizer)
    assert empty
    assert among == pytest.approx(suggest("the c", tokenizer=tokenizer)[0], rel=1e-4)


def test_a_character_model_spells_whole_words():
    (found,) = suggest("the (ca", tokenizer="character")
    assert len(found) == 10
    assert all(word.startswith("ca") and word.isalpha() for word in found)
    word = next(word for word in found if len(word) == 3 and word.isascii())
    before, spellings = next_token_chances("the (ca", "character")
    after, _ = next_token_chances(f"the ({word}", "character")
    ends = np.array([not spelling.isalpha() for spelling in spellings])
    assert found[word] == pytest.approx(before[spellings.index(word[2])] * after[ends].sum(), 1e-4)


def test_one_long_row_does_not_pad_the_others(monkeypatch):
    network, _ = tiny.next_word()
    shapes, run = [], network._run
    monkeypatch.setattr(
        network, "_run", lambda ids, *a, **k: shapes.append(ids.shape) or run(ids, *a, **k)
    )
    small_groups = partial(in_length_groups, tokens=100)
    monkeypatch.setattr("textmill.models.networks.forward.in_length_groups", small_groups)
    network.read(tf.ragged.constant([[3]] * 40 + [[3] * 120]))
    assert sum(rows * steps for rows, steps in shapes) == 160
