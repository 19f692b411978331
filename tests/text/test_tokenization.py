import unicodedata

import pytest
import tensorflow as tf
from hypothesis import example, given
from hypothesis import strategies as st

from tests.models import tiny
from textmill.pipeline.config import load_settings
from textmill.schemas.registry import TOKENIZERS
from textmill.text.marks import BOUNDARY, MASKED, RESERVED, UNKNOWN
from textmill.text.ngrams import hashed_ngrams
from textmill.text.normalization import normalize
from textmill.text.tokenization import shorten, tokenize
from textmill.text.vocabulary import Vocabulary, spell
from textmill.text.words import bare_words


def tokens_of(text, recipe=None, **options):
    settings = load_settings(recipe, None, {"text": options})
    found = shorten(tokenize(tf.constant([text]), settings), settings)
    return [token.decode() for token in found.to_list()[0]]


def spelled(text, **options):
    return [spell(token) for token in tokens_of(text, **options)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('He said, "don\'t!"', ["He", "said", ",", '"', "don't", "!", '"']),
        ("well-known 3.14 1,000 end.Next", ["well-known", "3.14", "1,000", "end", ".", "Next"]),
        ("a\u00a0b\u3000c\td", ["a", "b", "c", "d"]),
        ("one \r\n\ntwo", ["one", "\n", "\n", "two"]),
        ("नमस्ते दुनिया", ["नमस्ते", "दुनिया"]),
        ("안녕 세상", ["안녕", "세상"]),
        ("我爱iPhone，好", ["我", "爱", "iPhone", "，", "好"]),
        ("ok👩‍💻🇰🇷", ["ok", "👩‍💻", "🇰🇷"]),
        ("", []),
        ("  ", []),
    ],
)
def test_words_in_any_script(text, expected):
    assert spelled(text) == expected


NORMALIZING = ["word", "character", "whitespace"]


@pytest.mark.parametrize("tokenizer", NORMALIZING)
@given(data=st.data(), mark=st.sampled_from("\u00ad\u200b\u200e\u200f\u202a\u2060\u2069\ufeff"))
def test_an_invisible_character_changes_no_token(tokenizer, data, mark):
    text = "The kettle, שלום jo@ex.org +45 2012 3456"
    place = data.draw(st.integers(0, len(text)))
    marked = text[:place] + mark + text[place:]
    assert tokens_of(marked, tokenizer=tokenizer) == tokens_of(text, tokenizer=tokenizer)


@pytest.mark.parametrize(
    "word", ["می\u200cخواهم", "col·legi", "COL·LEGI", "צה״ל", 'צה"ל', "ג׳ורג׳"]
)
def test_a_mark_that_spells_a_word_stays_inside_it(word):
    assert spelled(f"({word}) {word}") == ["(", word, ")", word]


def test_those_marks_join_nothing_else():
    assert spelled("\u200cکتاب\u200c، \u200c 서울·부산") == ["کتاب", "،", "서울", "·", "부산"]


@pytest.mark.parametrize("tokenizer", NORMALIZING)
def test_apostrophes_and_a_dotted_capital_have_one_spelling(tokenizer):
    options = {"tokenizer": tokenizer, "lowercase": True}
    plain = tokens_of("istanbul'da 'iki' м'ята", **options)
    assert tokens_of("İstanbul’da ‘İKİ’ мʼята", **options) == plain
    assert "".join(tokens_of("İki", tokenizer=tokenizer)) == "İki"


def test_a_classifier_hashes_each_spelling_alike():
    settings = load_settings(None, None, {"task": "classify"})
    first, second = hashed_ngrams(tf.constant(["İt’s a ket\u00adtle", "it's a kettle"]), settings)
    assert first.numpy().tolist() == second.numpy().tolist()


@pytest.mark.parametrize("tokenizer", ["word", "character"])
@pytest.mark.parametrize(
    ("typed", "word"),
    [("don’", "don't"), ("ket\u00adt", "kettle"), ("col·", "col·legi"), ("צה״", "צה״ל")],
)
def test_a_prompt_is_read_like_the_corpus(tokenizer, typed, word):
    text = "don’t kettle col·legi צה״ל"
    suggest = tiny.signature(
        "serving_default", *tiny.next_word({"text.tokenizer": tokenizer}, text)
    )
    best = suggest([typed])["words"][0, 0].decode()
    assert best == word if tokenizer == "word" else best.startswith(normalize(typed))


def test_copying_reads_words_as_the_model_does():
    assert [*bare_words(["İki ket\u00adtle"])] == [[b"iki", b"kettle"]]


def test_lower_casing_is_not_only_for_ascii():
    assert tokens_of("Яя Éé", lowercase=True) == ["яя", "éé"]


def test_lower_casing_loses_nothing_after_a_nul_or_a_secret():
    assert tokens_of("A\0B c@d.org E", lowercase=True) == ["a", "b", MASKED, "e"]


_CHUNKS = st.text("abÉя한1_'-.,\"(!…😀中のไ，", min_size=1, max_size=6)
_LINES = st.lists(st.lists(_CHUNKS, max_size=5).map(" ".join), min_size=1, max_size=3).map(
    "\n".join
)


@pytest.mark.parametrize("tokenizer", ["word", "character", "whitespace"])
@given(text=_LINES)
@example(text="中 の b ไ\n( 中")
def test_joining_tokens_gives_the_text_back(tokenizer, text):
    tokens = tokens_of(text, tokenizer=tokenizer, mask_secrets=False)
    vocabulary = Vocabulary(tokens, TOKENIZERS[tokenizer])
    rebuilt, joins = "", True
    for number in range(RESERVED, len(vocabulary)):
        space = "" if joins or vocabulary.joins_left[number] else " "
        rebuilt += space + vocabulary.spellings[number]
        joins = vocabulary.joins_right[number]
    assert rebuilt == text


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(text=st.text(st.characters(codec="utf-8", max_codepoint=0x30)))
def test_no_text_spells_a_reserved_token(tokenizer, text):
    tokens = tokens_of(text, tokenizer=tokenizer, mask_secrets=False)
    assert not {"", MASKED} & set(tokens)


def test_words_that_look_reserved_are_ordinary():
    tokens = tokens_of("<unk> <start> <end>", tokenizer="whitespace")
    ids = Vocabulary(tokens, TOKENIZERS["whitespace"]).encode(
        tf.ragged.constant([[*tokens, "new", "\n"]])
    )
    assert ids.to_list() == [[RESERVED, RESERVED + 1, RESERVED + 2, UNKNOWN, BOUNDARY]]


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@pytest.mark.parametrize(
    "secret",
    [
        "jo.o'neil+x@mail.example.org",
        "josé@example.es",
        "+1 (555) 010-4477",
        "010-1234-5678",
        "06 12 34 56 78",
        "555-0142",
        "4111 1111 1111 1111",
        "sk-" + "a1B2c3D4" * 3,
        "AKIA" + "EXAMPLEEXAMPLEAB",
        "123e4567-e89b-12d3-a456-426614174000",
    ],
)
def test_secrets_are_masked_whole(tokenizer, secret):
    tokens = tokens_of(f"a {secret} b", tokenizer=tokenizer)
    assert [token for token in tokens if token != " "] == ["a", MASKED, "b"]


@pytest.mark.parametrize(
    "text", ["in 1984 and 2001", "1,000,000.00", "2024-01-02", "internationalisation", "@home"]
)
def test_ordinary_text_is_not_masked(text):
    assert MASKED not in tokens_of(text)


def test_the_lyricist_cleans_like_its_notebook():
    assert tokens_of("Don't STOP, 2 me¿ Café!", "lyricist") == [
        *["don", "t", "stop", ",", "me", "¿", "caf", "!"]
    ]
    alphabet = " ".join("abcdefghijklmnopqrst")
    assert tokens_of(alphabet, "lyricist") == list("fghijklmnopqrst")


def test_a_mark_stays_with_its_letter():
    decomposed = unicodedata.normalize("NFD", "café")
    assert tokens_of(decomposed) == [decomposed]
