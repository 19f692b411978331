from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import corpora
from textmill.corpus.keys import gist, record_id
from textmill.corpus.passages import PASSAGE_CHARACTERS, passages
from textmill.corpus.splitting import FORM, Entry, Splitter, count_labels
from textmill.schemas.settings import Settings

HALVES = Splitter(validation_share=0.3, test_share=0.3, test_given=False, drop_duplicates=False)
DEFAULT = Splitter(0.05, 0.05, test_given=False, drop_duplicates=False)

_LINES = st.lists(st.text("aAb ", min_size=1, max_size=4), max_size=60)


def key_of(text):
    return record_id(gist(text, Settings()))


def entries(lines, given="train", label=""):
    return [Entry(key_of(line), record_id(line), line, label, "file", given) for line in lines]


def sides(division):
    """Each text's splits, whatever its case and spacing."""
    found = {}
    for split, members in division.splits.items():
        for entry in members:
            found.setdefault(tuple(entry.text.lower().split()), set()).add(split)
    return found


@given(train=_LINES, validation=_LINES, test=_LINES)
def test_a_repeated_line_is_never_in_two_splits(train, validation, test):
    everything = entries(train) + entries(validation, "validation") + entries(test, "test")
    division = HALVES.divide(everything)
    assert all(len(splits) == 1 for splits in sides(division).values())
    assert sum(map(len, division.splits.values())) + division.skipped.total() == len(everything)


def test_a_given_split_is_used_whole_and_its_matches_are_counted():
    nothing_hashed = Splitter(0, 0, test_given=True, drop_duplicates=False)
    division = nothing_hashed.divide(entries(["a", "b", "B"]) + entries(["b", "b", "c"], "test"))
    assert sorted(entry.text for entry in division.splits["test"]) == ["b", "b", "c"]
    assert [entry.text for entry in division.splits["train"]] == ["a"]
    assert division.skipped == {"also in the test input": 2}


@given(st.text(min_size=1))
def test_a_common_line_always_trains(line):
    assert len(HALVES.divide(entries([line] * 100)).splits["train"]) == 100


def test_held_out_splits_keep_one_copy():
    division = DEFAULT.divide(entries([corpora.CHORUS] * 3))
    assert len(division.splits["test"]) == 1
    assert division.skipped == {"copy of a held-out record": 2}


@pytest.mark.parametrize(
    "forms",
    [
        ("{} Write to ann@example.org", "{} Write to bob.lee@example.com"),
        ("Order 18233: {}", "Order 7: {}"),
        ("{} Call +1 415 555 0132", "{} Call 020 7946 0958"),
        ("{} See https://a.example/x?y=1", "{} See www.b.example"),
        ("{}", "{} Thanks, Ann", "{}\n-- \nBob Lee\nSales", "{} Sent from my phone"),
        ("{} Kind regards, Ann Lee", "{} Cheers, Bob", "{} - Ann", "Hi Bob, {}"),
    ],
)
def test_near_copies_share_a_key(forms):
    texts = corpora.sentences(50)
    assert all(len({key_of(form.format(text)) for form in forms}) == 1 for text in texts)
    assert len({key_of(forms[-1].format(text)) for text in texts}) == len(texts)


@pytest.mark.parametrize(
    "opening",
    ["New message from the form\n---\n", "We got your mail. Thanks! ", "It is not the best. "],
)
@pytest.mark.parametrize("case", [str, str.upper])
def test_a_message_is_not_taken_for_a_signature(opening, case):
    assert len({key_of(opening + case(text)) for text in corpora.sentences(50)}) == 50


def test_a_form_that_is_filled_in_many_times_can_still_be_split():
    filled = entries([f"Your order {n} has left the depot." for n in range(FORM * 4)])
    assert all(HALVES.divide(filled).splits.values())


def test_a_stray_label_is_left_out_and_a_text_with_two_labels_is_counted():
    texts = corpora.sentences(41)
    rows = entries(texts[:20], label="a") + entries(texts[19:40], label="b")
    rows += entries(texts[40:], label="typo")
    corpus = Splitter(0, 0, False, False).knowing(count_labels(rows)).divide(rows).summary()
    assert (corpus.strays, corpus.labels["train"]) == ({"typo": 1}, {"a": 20, "b": 21})
    assert [(one.text, one.labels) for one in corpus.conflict_examples] == [(texts[19], ["a", "b"])]


def test_duplicates_can_be_dropped():
    division = Splitter(0, 0, False, drop_duplicates=True).divide(entries(["a", "a", "b"]))
    assert (len(division.splits["train"]), division.skipped) == (2, {"duplicate": 1})


def test_records_keep_their_sides_as_the_corpus_grows():
    small, large = (sides(DEFAULT.divide(entries(corpora.sentences(n)))) for n in (500, 2000))
    assert small.items() <= large.items()
    shares = Counter(split for (split,) in large.values())
    assert 70 < shares["test"] < 130
    assert 70 < shares["validation"] < 130


@given(st.lists(st.integers(0, 9_000), min_size=1, max_size=6), st.sampled_from("\n "))
def test_passages_are_short_and_lose_only_the_cuts(lengths, separator):
    text = separator.join("." * length for length in lengths)
    cut = list(passages(text))
    assert max(map(len, cut)) <= PASSAGE_CHARACTERS
    assert "".join(cut).count(".") == sum(lengths)
    if max(lengths) < PASSAGE_CHARACTERS - 1:
        assert separator.join(cut).rstrip() == text.rstrip()


@pytest.mark.parametrize(("filler", "secret"), [("a ", "4111 1111 1111 1111"), ("中", "jo@ex.org")])
def test_a_cut_never_falls_inside_a_secret(filler, secret):
    for length in range(PASSAGE_CHARACTERS - 24, PASSAGE_CHARACTERS, 2):
        text = filler * (length // len(filler)) + secret + "," + filler * 30
        assert any(secret in passage for passage in passages(text))


def in_files(files):
    return [e._replace(source=name) for name, lines in files.items() for e in entries(lines)]


@pytest.mark.parametrize("window", [None, 500], ids=["growing", "rolling"])
def test_overlapping_exports_give_what_one_file_does(window):
    lines = [line for one in corpora.sentences(900) for line in [one] * (6 if "fox" in one else 1)]
    ends = range(500, len(lines) + 50, 50)
    exports = {f"{end:05}.csv": lines[end - window if window else 0 : end] for end in ends}
    several, one = (DEFAULT.divide(in_files(files)) for files in (exports, {"all.csv": lines}))
    for split, members in one.splits.items():
        assert [e.text for e in several.splits[split]] == [e.text for e in members]


def test_a_phrase_that_each_days_file_has_is_a_stock_phrase():
    lines = corpora.sentences(900)
    days = {f"{day}.csv": [*lines[day::9], "Thanks for waiting."] for day in range(9)}
    trained = Counter(entry.text for entry in DEFAULT.divide(in_files(days)).splits["train"])
    assert trained["Thanks for waiting."] == 9
