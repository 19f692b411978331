from functools import cache

import numpy as np
import pytest
import tensorflow as tf

from tests.models import tiny
from textmill.models.export import export
from textmill.runtime.compiled import compile_generate
from textmill.tasks.next_word.sampling import Sampler
from textmill.text.marks import RESERVED, UNKNOWN

LATIN = 'the cat, the cart (and) a dog sat on "mats".\nthere'
KINDS = {
    "word": (),
    "character": (("text.tokenizer", "character"),),
    "bidirectional": (("model.bidirectional", True), ("model.context", 3)),
}


@cache
def generator(kind="word"):
    network, vocabulary = tiny.next_word(KINDS[kind], LATIN)
    call = tiny.signature("generate", network, vocabulary)

    def generate(prompts, **options):
        return [text.decode() for text in call(prompts, **options)["text"]]

    return generate, network, vocabulary


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("temperature", [0.0, 1.0])
def test_a_sample_is_its_prompt_and_exactly_the_words_asked_for(kind, temperature):
    prompts = ["", " ", "the", "the ", "a zebra  sat,", "the cat\n"] * 3
    counts = [1, 2, 7] * 6
    texts = generator(kind)[0](
        prompts, max_words=counts, stop_at_end=False, temperature=temperature, seed=[*range(18)]
    )
    for prompt, count, text in zip(prompts, counts, texts, strict=True):
        assert text.startswith(prompt)
        assert len(text.split()) - len(prompt.split()) == count, repr(text)


def test_a_seed_gives_the_same_text_in_any_batch():
    generate = generator()[0]
    alone = generate(["the"], seed=7, max_words=9, stop_at_end=False)
    among = generate(
        ["a dog sat", "the", "the"], seed=[1, 7, 8], max_words=[30, 9, 9], stop_at_end=False
    )
    assert alone[0] == among[1] != among[2]


@pytest.mark.parametrize("options", [{}, {"model.network": "gru"}], ids=str)
def test_the_compiled_loop_writes_what_the_signature_does(options, tmp_path):
    network, vocabulary = tiny.next_word(options, LATIN)
    signature = tiny.signatures(network, vocabulary)["generate"]
    export(network, tiny.data_for(vocabulary), {"generate": signature}, str(tmp_path))
    saved = tf.saved_model.load(tmp_path)
    compiled = compile_generate(saved, network.settings.cleaning)
    for change in [{"seed": 1}, {"temperature": 0.0}, {"max_words": 120, "stop_at_end": False}]:
        inputs = {
            name: tf.constant([value]) for name, value in (signature.example | change).items()
        }
        assert compiled(**inputs)["text"] == saved.signatures["generate"](**inputs)["text"]
    assert b"_XlaMustCompile" not in (tmp_path / "saved_model.pb").read_bytes()


def test_temperature_zero_takes_the_likeliest_word():
    generate, network, vocabulary = generator()
    favourite = RESERVED + vocabulary.tokens.index("dog")
    original = network.bias.numpy()
    network.bias.assign(original + 30 * np.eye(len(original))[favourite] - 30 * vocabulary.is_blank)
    try:
        greedy = generate(["the"] * 2, temperature=0.0, max_words=8, seed=[1, 2])
        sampled = generate(["the"], max_words=24, stop_at_end=False)[0].split()
    finally:
        network.bias.assign(original)
    assert greedy == ["the" + " dog" * 8] * 2
    runs = [tuple(sampled[start : start + 4]) for start in range(len(sampled) - 3)]
    assert len(set(runs)) == len(runs), "sampling fell into a loop"


def test_a_run_that_starts_in_the_prompt_is_not_repeated_either():
    prompt = "cat sat on dog cat sat on"
    texts = generator()[0](
        [prompt] * 200, temperature=100.0, max_words=1, stop_at_end=False, seed=[*range(200)]
    )
    added = {text.removeprefix(prompt).split()[0] for text in texts}
    assert "there" in added
    assert not any(text.startswith(f"{prompt} dog") for text in texts)


def test_an_empty_batch_gives_no_text():
    assert generator()[0]([]) == []


def test_reserved_tokens_are_never_written():
    generate, network, _ = generator()
    original = network.bias.numpy()
    network.bias.assign(original + 50 * (np.arange(len(original)) <= UNKNOWN))
    try:
        texts = generate([""] * 20, max_words=5, stop_at_end=False, seed=[*range(20)])
    finally:
        network.bias.assign(original)
    assert [len(text.split()) for text in texts] == [5] * 20


def test_a_sample_stops_at_the_end_of_its_record():
    generate = generator()[0]
    options = {"max_words": 200, "seed": [*range(10)]}
    ended, endless = (generate([""] * 10, stop_at_end=stop, **options) for stop in (True, False))
    assert all(long.startswith(short) and short for short, long in zip(ended, endless, strict=True))
    assert sum(map(len, ended)) < sum(map(len, endless)) / 2


@pytest.mark.parametrize(
    ("temperature", "top_k", "top_p", "shares"),
    [
        (1.0, 4, 1.0, [0.1, 0.4, 0.3, 0.2]),
        (1.0, 2, 1.0, [0, 4 / 7, 3 / 7, 0]),
        (1.0, 4, 0.8, [0, 4 / 9, 3 / 9, 2 / 9]),
        (0.5, 4, 1.0, [1 / 30, 16 / 30, 9 / 30, 4 / 30]),
    ],
)
def test_sampling_draws_from_the_right_distribution(temperature, top_k, top_p, shares):
    rows = 1000
    logits = tf.math.log([[0.1, 0.4, 0.3, 0.2]] * rows)
    sampler = Sampler.of(*(tf.fill([rows, 1], dial) for dial in (temperature, top_k, top_p)), 4)
    drawn = sampler.draw(logits, tf.range(rows, dtype=tf.float32)[:, None] / rows)[:, 0]
    np.testing.assert_allclose(np.bincount(drawn, minlength=4) / rows, shares, atol=0.003)
