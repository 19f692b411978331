"""`complete`, through a real SavedModel."""

import random
import unicodedata
from dataclasses import replace

import numpy as np
import pytest
import regex
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.models import tiny
from tests.tasks.next_word import mixing
from textmill.corpus.word_lists import listed_words
from textmill.models.export import export
from textmill.runtime.completion import Completions
from textmill.schemas.signatures import GENERATE_DEFAULTS
from textmill.tasks.next_word.task import NextWord

pytestmark = pytest.mark.xdist_group("completion")

TEXTS = [
    "See you on Monday at the café.",
    "I don't know about tomorrow.",
    "Please let me know if it helps.",
    "Upgrade to 4.6.1 (today) for $5.",
    "The Darn darn's dárn darned credit card, credit cards, credit limit.",
    "Use the iPhone in Project Blue-Bird, he'll say, on the Straße.",
    "我们明天见",
    "สวัสดีครับ",
] * 8
UNSPACED = r"[\p{Han}\p{Thai}]"
LISTED = "Quuxifier\nquuxote zebra\nHECK\n"
NEVER = ["darn", "Credit Card", "heck", "明天见面", "project blue bird", "hell", "STRASSE"]
NEVER += ["".join(random.Random(n).choices("бвгджзклмн", k=7)) for n in range(1_000)]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("completion")
    (folder / "words.txt").write_text(LISTED, encoding="utf-16", newline="\r\n")
    options = {"completion.word_list": str(folder / "words.txt"), "completion.never": NEVER}
    network, data = mixing.model_of(TEXTS, options, validation=[*TEXTS, "Zed and Zed and Zed"])
    data = replace(data, listed=listed_words(network.settings))
    signatures = NextWord().signatures(network, data, None)
    export(network, data, signatures, str(folder / "model"))
    return tf.saved_model.load(folder / "model"), network.settings, signatures


@pytest.fixture(scope="module")
def complete(built):
    return Completions(built[0], built[1].cleaning)


@pytest.fixture(scope="module", params=["mixture", "suggestions"])
def either(request, built):
    """The second is what a model without the signature gets."""
    model = tf.Module()
    model.signatures = {"serving_default": built[0].signatures["serving_default"]}
    return Completions(built[0] if request.param == "mixture" else model, built[1].cleaning)


def results(complete, marked, top=3):
    text, after = marked.split("|")
    whole = text + after
    return [whole[: one.start] + one.text + whole[one.end :] for one in complete(text, after)[:top]]


@pytest.mark.parametrize(
    ("marked", "result"),
    [
        ("on mon|, then", "on Monday, then"),
        ("I dont| go", "I don't go"),
        ("I don’| go", "I don’t go"),
        ("the cafe| is", "the café is"),
        ("the cafe\u0301| is", "the café is"),
        ("Tomor|.", "Tomorrow."),
        ("PLEA|!", "PLEASE!"),
        ("the Iph|.", "the iPhone."),
        ("cafe\u0301 Tomor|.", "cafe\u0301 Tomorrow."),
        *(
            (f"about {slip}|.", "about tomorrow.")
            for slip in ("tomprr", "tmorr", "toomor", "otmor")
        ),
        ("to 4.6.| now", "to 4.6.1 now"),
        ("Dear Zorblat,\nyes, Zo|!", "Dear Zorblat,\nyes, Zorblat!"),
        ("a Quux|.", "a Quuxifier."),
        ("a zeb|.", "a zebra."),
        ("Please le|", "Please let me know if"),
        ("Please let|", "Please let me"),
        ("我|", "我们明天见"),
        ("ส|", "สวัสดี"),
    ],
)
def test_what_is_typed_finds(complete, marked, result):
    found = results(complete, marked)
    assert any(one.startswith(result) for one in found), found


@pytest.mark.parametrize(
    ("marked", "result"),
    [
        ("Please le|, come", r"Please let, come"),
        ("Please le|ft it", r"Please let it"),
        ("Please |me", r"Please let me"),
        ("Please | me", r"Please let me"),
        ("Please,|me", r"Please, \w+ me"),
        ("Please (|)", r"Please \(\w+\)"),
        ('Please "|"', r'Please "\w+"'),
        *(
            (f"{text}|", regex.escape(text) + r" \w.*")
            for text in ['"See"', "'See'", "5%", "😀", "“I”"]
        ),
    ],
)
def test_an_edit_fits_what_stands_around_it(either, marked, result):
    found = [one for one in results(either, marked, 10) if not regex.search(UNSPACED, one)]
    assert regex.fullmatch(result, found[0]), found


PIECES = [
    *[
        "See",
        "on",
        "mon",
        "le",
        "caf",
        "café",
        "café",
        "don't",
        "4.6.",
        "Zorblat",
        "Zo",
        "Привет",
        "При",
        "שלום",
        "我们",
        "明",
        "ส",
        "วั",
    ]
]
PIECES += [
    *'     \n,."()%-\u00a0',
    "😀",
    "👩\u200d👩\u200d👧",
    "🇫🇷",
    "👍🏽",
    "\r\n",
    "jo@example.com",
]


@settings(max_examples=400)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=10), share=st.floats(0, 1))
def test_no_edit_harms_the_text(either, pieces, share):
    whole = "".join(pieces)
    at = round(share * len(whole))
    edges = {0, *(cluster.end() for cluster in regex.finditer(r"\X", whole))}
    for text, start, end, probability in either(whole[:at], whole[at:]):
        assert 0 < probability <= 1
        assert start <= at <= end <= len(whole)
        assert {start, end} <= edges
        assert not regex.search(r"[\s\p{So}]", whole[start:end])  # so it loses no space
        assert not regex.search(r"\s\s|\p{Cc}", text)
        assert not regex.match(r"\p{M}", text)
        for left, right in ((whole[:start][-1:], text[0]), (text[-1], whole[end:][:1])):
            assert not (left + right).isspace() or not (left and right)
            assert not regex.fullmatch(r"[\p{Latin}\p{Cyrillic}]{2}", left + right)


def test_the_keys_before_change_no_answer(built, complete):
    text = " ".join(random.Random(0).choices(TEXTS, k=12))
    typed = [text[:length] for length in range(0, len(text), 2)]
    inputs = {"text": tf.constant(typed), "after": tf.constant([""] * len(typed))}
    afresh = built[0].signatures["complete"](**inputs)["probabilities"].numpy()
    for one, expected in zip(typed, afresh, strict=True):
        found = [completion.probability for completion in complete(one)]
        np.testing.assert_allclose(found, expected[expected > 0], rtol=1e-4)


def test_the_compiled_search_gives_the_same_answers(built, complete):
    compiled = Completions(built[0], built[1].cleaning)
    compiled._trace(jit_compile=True)
    for text in ("", "Please le", "Dear Zorblat, tomprr", "See you on Monday", "我"):
        for one, other in zip(compiled(text)[:2], complete(text)[:2], strict=True):
            assert one == (*other[:3], pytest.approx(other.probability, rel=1e-3))


def test_a_phrase_is_one_that_records_hold(complete):
    for text in ("See you ", "Please let me know about ", "I don't know ", "at the "):
        for one in complete(text):
            assert any(one.text in record for record in TEXTS) or " " not in one.text


@pytest.mark.parametrize("text", ["The ", "The d", "DARN DA", "a credit ", "a CRÉDIT ca", "a hec"])
def test_what_is_never_offered_is_not(either, text):
    for result in results(either, f"{text}|", 10):
        plain = unicodedata.normalize("NFKD", result).encode("ascii", "ignore").decode().lower()
        assert not regex.search(r"(darn('s)?|credit card|heck)\b", plain.removeprefix("darn "))


def test_a_longer_word_or_another_phrase_is_still_offered(complete):
    assert "The darned." in results(complete, "The dar|.")
    assert "a credit cards." in results(complete, "a credit car|.")
    assert "a card." in results(complete, "a car|.")
    assert "he'll." in results(complete, "he|.")


@pytest.mark.parametrize(
    ("marked", "barred"),
    [
        ("a cre| card", "credit"),
        ("Project Bl|", "Blue"),
        ("the Str|", "Straße"),
        ("ｄａｒｎ, ｄ|", "ｄａｒｎ"),
        ("我们明天|面", "见"),
    ],
)
def test_no_spelling_or_neighbour_gets_an_entry_through(complete, marked, barred, capfd):
    assert not [one for one in complete(*marked.split("|")) if barred in one.text]
    assert "DFA" not in capfd.readouterr().err


def test_nor_is_it_generated(built):
    row = GENERATE_DEFAULTS | {"prompt": "credit", "top_k": 0, "top_p": 1.0, "stop_at_end": False}
    rows = {name: tf.constant([value] * 100) for name, value in row.items()}
    samples = built[0].signatures["generate"](**rows | {"seed": tf.range(100)})["text"].numpy()
    text = b"\0".join(samples).decode().lower()
    assert "credit cards" in text and "darned" in text
    assert not regex.search(r"(d[aá]rn|credit\s+card|project\s+blue|straße)\b", text)


def test_a_character_model_generates_no_entry_in_any_hyphenation():
    options = {"text.tokenizer": "character", "completion.never": ["a b"]}
    generate = tiny.signature("generate", *tiny.next_word(options, "ab A-B", spread=0.01))
    samples = generate([""] * 20, seed=[*range(20)], stop_at_end=False)["text"]
    text = b"\0".join(samples).decode().lower()
    assert "ba" in text
    assert not regex.search(r"a[\s-]*b", text)


def test_the_mixture_is_a_distribution_and_scores_what_it_suggests(built):
    def call(name, text):
        return built[0].signatures[name](tf.constant([text]))

    offered = call("serving_default", "Please let me ")
    assert offered["words"][0, 0] == "know"
    assert 0.5 < offered["probabilities"][0, 0] <= tf.reduce_sum(offered["probabilities"]) <= 1
    assert call("score", TEXTS[2])["top1"] >= 7
    assert call("serving_default", "Zorblat and Zo")["words"][0, 0] == "Zorblat"
    assert call("score", "Zorblat Zorblat")["bits"] < call("score", "Zorblat Zorbalt")["bits"] - 20


def test_fitting_trusts_counts_only_where_validation_bears_them_out():
    def cost(validation):
        network, data = mixing.model_of(TEXTS, validation=validation)
        return NextWord().signatures(network, data, None)["score"].function(tf.constant(TEXTS[:4]))

    backwards = [" ".join(text.split()[::-1]) for text in TEXTS]
    assert 2 * sum(cost(TEXTS)["bits"]) < sum(cost(backwards)["bits"])
