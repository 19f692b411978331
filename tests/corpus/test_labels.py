from collections import Counter

import pytest

from tests.corpus.helpers import make_settings, pairs, refusal, skips, sources, texts, write
from textmill.corpus.checks import check_corpus
from textmill.corpus.inspection import inspect
from textmill.corpus.labels import label_key, merge_spellings
from textmill.corpus.splitting import Splitter, count_labels, read_entries
from textmill.schemas.errors import InputError

SETTINGS = make_settings("classify")


def table(path, labels):
    rows = (f'{"abc"[n % 3] * (n + 1)},"{label}"\n' for n, label in enumerate(labels))
    return write(path / "a.csv", "text,label\n" + "".join(rows))


def divided(path):
    found = sources(path, task="classify")
    entries = [entry for source in found for entry in read_entries(source, SETTINGS, Counter())]
    return Splitter.of(found, SETTINGS).knowing(count_labels(entries)).divide(entries).summary()


@pytest.mark.parametrize(
    "spellings",
    [
        ["Late fee", "late  FEE ", "Late\xa0fee.", "Ｌate fee\u200b"],
        ["10", "10.0", "10.00", "１０", "1.000000e+01"],
        ["Straße", "STRASSE"],
    ],
)
def test_spellings_share_a_key(spellings):
    assert len(set(map(label_key, spellings))) == 1


def test_different_labels_do_not():
    labels = ["7", "007", "1.1", "1.10", "C", "C#", "C++", "-7", "ano", "año", ".", "1e3", "1000"]
    assert len(set(map(label_key, labels))) == len(labels)


def test_a_class_has_its_commonest_spelling(tmp_path):
    assert merge_spellings({"1.0": 2, "1": 2}) == merge_spellings({"1": 2, "1.0": 2}) == {"1": 4}
    path = table(tmp_path, ["refund", "Refund", "Refund", "REFUND ", "tax", "Tax"])
    assert inspect(sources(path), SETTINGS).labels == {"Refund": 4, "Tax": 2}
    assert divided(path).labels["train"] == {"Refund": 4, "Tax": 2}


def test_a_missing_value_is_no_class(tmp_path):
    assert skips(table(tmp_path, ["NaN", "#N/A", "[]", "NA"]), task="classify") == {"no label": 3}


@pytest.mark.parametrize("label", ["['a', 'b']", '[""a"",""b""]', "['a' 'b']", "[0, 3]", "(1, 2)"])
def test_a_list_in_a_cell_is_refused(tmp_path, label):
    path = table(tmp_path, ["a", label])
    assert "line 3: the text or label holds a list of labels" in refusal(path, task="classify")
    assert len(texts(path)) == 2


def test_a_list_of_one_is_that_label(tmp_path):
    found = pairs(table(tmp_path, ["['a']", "[3]", "[urgent]", "(none)"]))
    assert [label for _, label in found] == ["a", "3", "[urgent]", "(none)"]
    path = write(tmp_path / "a.jsonl", '{"text": "x", "label": [4]}\n')
    assert pairs(path) == [("x", "4")]
    write(path, '{"text": "x", "label": [4]}\n{"text": "y", "label": [4, 5]}')
    assert "line 2: the text or label holds a list of labels" in refusal(path, task="classify")


def test_joined_labels_are_refused_if_their_parts_are_labels(tmp_path):
    path = table(tmp_path, ["tax", "fee", "tax; Fee"] * 4)
    with pytest.raises(InputError, match="'tax; Fee' is a list of labels"):
        inspect(sources(path), SETTINGS)
    with pytest.raises(InputError, match="'tax; Fee' is a list of labels"):
        check_corpus(divided(path), SETTINGS)
    assert len(inspect(sources(table(tmp_path, ["tax", "tax, fee"])), SETTINGS).labels) == 2


def test_a_header_above_numbered_columns_is_no_class(tmp_path):
    rows, options = "bon,oui\nmal,non\n" * 3, {"text_column": "1", "label_column": "2"}
    expected = [("bon", "oui"), ("mal", "non")] * 3
    assert pairs(write(tmp_path / "a.csv", rows), **options) == expected
    assert pairs(write(tmp_path / "a.csv", f"Avis,Note\n{rows}"), **options) == expected
    assert pairs(write(tmp_path / "a.csv", f"Avis,Note\n{rows}" * 2), **options) == expected * 2


def test_fasttext(tmp_path):
    lines = "__label__1 , so good\nso bad __label__0\n__label__1\tfine\nnone\n"
    path = write(tmp_path / "reviews.train", lines)
    assert pairs(path) == [("so good", "1"), ("so bad", "0"), ("fine", "1")]
    write(path, "__label__a one\n__label__a __label__b two\n")
    assert "line 2: the text or label holds a list of labels" in refusal(path, task="classify")
    assert texts(path) == ["one", "two"]
