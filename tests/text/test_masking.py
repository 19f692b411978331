import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import corpora
from tests.report import planted
from textmill.components.pusher import _without_dropped_text
from textmill.runtime.model import load
from textmill.schemas.settings import Settings
from textmill.tasks.mistakes import confident_mistakes
from textmill.tasks.next_word.samples import quote_samples
from textmill.text.masking import count_secrets, redact
from textmill.text.morphemes import split_morphemes
from textmill.text.redaction import HIDDEN, redact_name

SECRETS = [
    *planted.SECRETS,
    "иван.петров@почта.рф",
    "用户@例子.广告",
    "o'brien+tag@mail.example.co.uk",
    "415.555.0173",
    "415/555-0173",
    "555–0173",
    "０９０－１２３４－５６７８",
    "٠٥٠١٢٣٤٥٦٧",
    "4539  1488  0343  6467",
    "123e4567-e89b-12d3-a456-426614174000",
    "hf_QzXjVkWyAbCdEfGhIjKl",
    "wJalrXUtnFEMI/KxMDENG/bPxRfiCYEXAMPLEKEY",
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl",
]


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_is_masked_whole_in_text_and_in_names(secret):
    assert redact([f"use {secret} now"]) == [f"use {HIDDEN} now"]
    assert redact_name(f"use {secret} now") == f"use {HIDDEN} now"
    assert count_secrets([secret, "none", f"{secret} or {secret}"]) == 3


@given(st.text("g7", min_size=1, max_size=23).filter(lambda run: "7" * 8 not in run))
def test_a_run_is_a_key_from_sixteen_characters_with_a_digit_anywhere(run):
    assert redact([run]) == [HIDDEN if len(run) >= 16 and "7" in run else run]


@pytest.mark.parametrize(
    "text",
    ["On 2024-01-15 or 01/15/2024", "from 1990-1995", "$1,234,567.89", "meet @ 10.30", "24/7"],
)
def test_ordinary_text_is_left_alone(text):
    assert redact([text]) == [text]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("exports/support-tickets-2024-01-15.csv", "exports/support-tickets-2024-01-15.csv"),
        ("/data/nyt/ArticlesApril2018.csv", "/data/nyt/ArticlesApril2018.csv"),
        ("logs/chat_export_20240115.jsonl", "logs/chat_export_20240115.jsonl"),
        ("voicemail/calls-from-415-555-0173.txt", f"voicemail/calls-from-{HIDDEN}.txt"),
        ("keys/qzxjvkwyqzxjvkwyqzxjvkwyqzxjvkwy.txt", HIDDEN),
        ("sk-live-abcdefgh-ijkl", HIDDEN),
        ("caf\udce9.txt", r"caf\udce9.txt"),
    ],
)
def test_a_long_file_name_is_not_taken_for_a_key(name, shown):
    assert redact_name(name) == shown


@pytest.mark.parametrize("secret", SECRETS)
def test_okt_is_never_handed_a_secret_to_cut_up(secret):
    assert split_morphemes(secret) == secret  # with nothing else to analyse, it needs no Java


NEIGHBOURS = st.text("abXY12é한 .,-/_(<\n", max_size=12)


@given(NEIGHBOURS, st.sampled_from(planted.SECRETS), NEIGHBOURS)
def test_what_stands_beside_a_secret_does_not_uncover_it(before, secret, after):
    text = f"{before} {secret} {after}"
    for shown in (*redact([text]), redact_name(text)):
        assert not [piece for piece in planted.PIECES if piece in shown]


def test_a_mistake_is_masked_before_it_is_cut(critic):
    model, (text, label) = load(critic.workspace), corpora.reviews(1)[0]
    other = "bad" if label == "good" else "good"
    texts = [text, f"{text:<390}{planted.REPEATED[0]} and more", "Hmm.", text]
    unsure = "bad" if model.classify("Hmm.")[0].label == "good" else "good"
    found = model.classify(texts)
    answers, confidences = [one.label for one in found], [one.probability for one in found]
    labels = [other, other, unsure, label]
    mistakes = confident_mistakes(texts, labels, answers, np.array(confidences))
    assert {m.text for m in mistakes[:2]} == {text, f"{text:<390}{HIDDEN} a…"}
    assert [(m.label, m.predicted) for m in mistakes[:2]] == [(other, label)] * 2
    assert [m.text for m in mistakes[2:]] == ["Hmm."]


def test_the_card_quotes_no_secret_from_a_path_or_a_filter():
    secret = planted.REPEATED[0]
    data = {"test": f"mail/{secret}.txt", "validation": "valid.txt", "drop": secret}
    kept = _without_dropped_text(Settings(data=data))
    assert "zelda" not in kept.model_dump_json()
    assert kept.data.validation == ["valid.txt"]


def test_a_secret_that_a_sample_completes_is_masked_with_its_prompt():
    [sample] = quote_samples([0.8], ["Call 415"], ["Call 415 555 0173 now"])
    assert sample.prompt + sample.continuation == f"Call {HIDDEN} now"
