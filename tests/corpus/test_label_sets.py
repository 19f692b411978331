"""The forms in which a record has several labels."""

import json
from collections import Counter

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textmill
from tests import corpora
from tests.corpus.helpers import records, refusal, write
from textmill.corpus.labels import as_set, labels_in
from textmill.corpus.splitting import Entry, Splitter, count_labels

EXPECTED = [("one", ["a", "b c"]), ("two", ["a"]), ("three", []), ("four", None)]
FILES = {
    "lists.jsonl": "".join(f"{json.dumps({'text': t, 'labels': c})}\n" for t, c in EXPECTED),
    "commas.csv": 'id,text,tags\n1,one,"b c, a"\n2,two,a\n3,three,[]\n4,four,\n',
    "bars.tsv": "text\tlabel\none\ta|b c|a\ntwo\ta|\nthree\t[]\nfour\t\n",
    "python.csv": "text,labels\none,\"['a', 'b c']\"\ntwo,[a]\nthree,[]\nfour,\n",
    "flags.csv": "id,text,a,b c\n1,one,1,TRUE\n2,two,1.0,0\n3,three,0,no\n4,four,,\n",
}


def sets(path, **options):
    found = records(path, task="multilabel", **options)
    return [(one.text, one.label and labels_in(one.label)) for one in found]


@pytest.mark.parametrize("name", FILES)
def test_each_form_gives_the_same_sets(tmp_path, name):
    assert sets(write(tmp_path / name, FILES[name])) == EXPECTED


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx", "a.json"])
def test_columns_of_0_and_1_can_be_named(tmp_path, name):
    frame = pandas.DataFrame(
        {"text": ["one", "two"], "by": "me", "a": [1, 1], "b c": [True, False]}
    )
    getattr(frame, f"to_{name[2:].replace('xlsx', 'excel')}")(tmp_path / name)
    assert "'me' in the column 'by'" in refusal(tmp_path / name, task="multilabel")
    assert sets(tmp_path / name, label_column=["a", "b c"]) == EXPECTED[:2]


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        (json.dumps(["café", "a, b"], indent=2), ["a, b", "café"]),
        ('{billing,"a, b"}', ["a, b", "billing"]),
        ("['a' 'b']", ["a", "b"]),
        ("[1, 2.0]", ["1", "2"]),
        ("{}", []),
        ("#N/A", None),
    ],
)
def test_a_cell_as_programs_write_it(tmp_path, cell, labels):
    pandas.DataFrame({"text": ["one"], "category": "x", "tags": cell}).to_csv(tmp_path / "a.csv")
    assert sets(tmp_path / "a.csv") == [("one", labels)]


def test_one_column_of_0_and_1_is_not_two_labels(tmp_path):
    rows = [(text, n % 2) for n, text in enumerate(corpora.sentences(20))]
    with pytest.raises(textmill.InputError, match="--task classify"):
        textmill.run(
            corpora.write_table(tmp_path / "a.csv", rows), tmp_path / "w", task="multilabel"
        )


def test_a_separator_keeps_commas_in_labels(tmp_path):
    table = write(tmp_path / "a.csv", 'text,tags\none,"Arts, crafts/Sport"\n')
    assert sets(table, label_separator="/") == [("one", ["Arts, crafts", "Sport"])]


def test_one_label_a_record_is_told_of_the_other_task(tmp_path):
    lists = write(tmp_path / "a.jsonl", FILES["lists.jsonl"])
    assert "--task multilabel" in refusal(lists, task="classify")


@given(st.lists(st.lists(st.sampled_from(["a", "A", "b", "c", "d"]), max_size=3), max_size=8))
def test_a_rare_label_goes_and_its_record_keeps_the_others(rows):
    rows = [{label.lower(): label for label in row} for row in rows]
    entries = [Entry(n, n, str(n), as_set(row.values()), "", "train") for n, row in enumerate(rows)]
    division = Splitter(0, 0, False, False).knowing(count_labels(entries)).divide(entries)
    common = {key for key, n in Counter(key for row in rows for key in row).items() if n > 1}
    found = {
        e.id: {label.lower() for label in labels_in(e.label)} for e in division.splits["train"]
    }
    assert found == {n: common & {*row} for n, row in enumerate(rows) if not row or common & {*row}}
    assert len(division.summary().labels["train"]) == len(common)
