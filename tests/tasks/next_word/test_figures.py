import re
import runpy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.command import SHARED_DATA, needs_shared_data
from textmill.corpus.packs import first_records
from textmill.pipeline.config import load_settings
from textmill.runtime.completion import Completion
from textmill.runtime.model import load
from textmill.schemas.errors import InputError
from textmill.tasks.next_word.copying import copying
from textmill.tasks.next_word.keystrokes import first_words, keystrokes_saved
from textmill.tasks.next_word.task import NextWord

WORDS = st.lists(st.text("abcé", min_size=1, max_size=6), min_size=1, max_size=12)
LINE = "one two three four five six seven eight nine ten"


def offering(*offers):
    """Each in place of the word at the cursor."""
    return lambda text: [
        Completion(offer, re.search(r"\w*$", text).start(), len(text), 1.0) for offer in offers
    ]


@pytest.mark.parametrize(
    ("text", "offers", "keys"),
    [
        ("hello world", [], 11),
        ("hello world", ["hello", "world"], 2),
        ("hello world", ["hello", "hello world"], 1),
        ("hello world", ["a", "b", "c", "hello"], 11),  # only three are offered
        ("hello, world", ["hello"], 1 + 2 + 5),
        ("(hello) x", ["hello"], 1 + 1 + 2 + 1),
        ("there", ["the", "ere"], 5),  # parts of the word are no use
        ("Hello", ["hello"], 5),
        ("你好世界", ["你好世界"], 1),
    ],
)
def test_keys_are_counted_as_a_typist_would(text, offers, keys):
    found = keystrokes_saved([text], offering(*offers), 100)
    assert found["keystrokes_saved"] == pytest.approx(1 - keys / len(text))


@given(WORDS, st.integers(0, 3))
def test_a_word_costs_the_letters_before_it_is_offered_and_one_key(words, letters):
    text = " ".join(words) + " "

    def complete(typed):
        begun = len(typed.rpartition(" ")[2]) >= letters
        return offering(*[words[typed.count(" ")]] * begun)(typed)

    keys = sum(min(letters, len(word)) + 1 for word in words)
    found = keystrokes_saved([text], complete, 100)
    assert found["keystrokes_saved"] == pytest.approx(1 - keys / len(text))


@needs_shared_data
def test_a_runs_figure_is_the_reference_typists(writer):
    typist, metrics = runpy.run_path(SHARED_DATA.parent / "typist.py"), writer.summary["metrics"]
    [test_split] = writer.workspace.glob("pipelines/*/example_gen/examples/*/Split-test")
    records = first_records(str(test_split.parent), "test", 10**6).texts[: metrics["typed_records"]]
    found = typist["type_out"](records, typist["completer"](load(writer.workspace)))
    assert metrics["keystrokes_saved"] == pytest.approx(found["keystrokes_saved"])


@pytest.mark.parametrize(
    ("prompt", "sample", "training", "share"),
    [
        ("", LINE, [LINE], 1),
        ("", "ONE two, three—four five six seven eight! x y", [LINE], 0.8),
        ("", "one two three four five six seven x", [LINE], 0),
        ("one two", "one two three four five six seven eight x y", [LINE], 6 / 8),
        ("", "a b c d e f g h", ["a b c d", "e f g h"], 0),  # runs don't cross records
        ("", "x a b c d e x x x x", ["a b c d e"], 0.5),  # a whole short record
        ("", "天地玄黄宇宙洪荒日月", ["曰天地玄黄，宇宙洪荒。"], 0.8),
        ("", "", [LINE, ""], 0),
    ],
)
def test_copying_counts_the_words_in_long_runs(prompt, sample, training, share):
    assert copying([prompt], [sample], [training])["copying"] == pytest.approx(share)


@given(st.lists(st.text("ab", min_size=1, max_size=14).map(" ".join), min_size=2, max_size=8))
def test_copying_agrees_with_a_plain_search(texts):
    words, training = texts[0].split(), texts[1:]
    copied = set()
    for start in range(len(words)):
        for stop in range(start + 5, len(words) + 1):
            run = " ".join(words[start:stop])
            if run in training or (stop - start >= 8 and any(run in text for text in training)):
                copied.update(range(start, stop))
    found = copying([""], texts[:1], ([text] for text in training))
    assert found["copying"] == pytest.approx(len(copied) / len(words))


def test_the_figures_reach_the_card_and_the_summary(writer, critic):
    metrics = writer.summary["metrics"]
    assert metrics == load(writer.workspace).card.metrics
    assert 0.65 < metrics["keystrokes_saved"] < 0.85  # one key for every word would save 0.82
    assert metrics["copying"] > 0.7  # most sentences that its grammar allows are in the corpus
    assert not {"keystrokes_saved", "copying"} & set(critic.summary["metrics"])


@pytest.mark.parametrize(
    ("limit", "passed"), [(None, True), (0.3, True), (0.29, False), (0, False)]
)
def test_the_limit_on_copying_holds_with_the_gate_off(limit, passed):
    settings = load_settings("ballad", None, {"gate.max_copying": limit})
    assert (NextWord().objection({"copying": 0.3}, settings) is None) == passed


def test_a_classifier_has_no_limit_on_copying():
    with pytest.raises(InputError, match="a classifier writes no text"):
        load_settings(None, None, {"task": "classify", "gate.max_copying": 0.1})


def test_a_long_record_is_typed_only_as_far_as_the_words_asked_for():
    assert [*first_words(["a b.", "c d.", "e"], 3)] == ["a b.", "c d."]
    assert [*first_words(["a b, c d e.", "f"], 3)] == ["a b, c"]
