import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.corpus.helpers import pairs, records, refusal, skips, texts, write

PAIRS = [("fine, really", "pos"), ("NA", "007")]


@pytest.mark.parametrize(
    "content",
    [
        'text,label\n"fine, really",pos\nNA,007\n',
        '\ufeff"TEXT","Label"\r\n"fine, really","pos"\r\n"NA","007"',
        "text;label\nfine, really;pos\nNA;007\n",
        "text\tlabel\nfine, really\tpos\nNA\t007\n".encode("utf-16"),
        "sep=|\ntext|label\nfine, really|pos\nNA|007\n",
        'text, label\n"fine, really", pos\n NA , "007"\n',
        'text,label\n"fine, really" ,pos\nNA,007\n',
        'Reviews, 2024\nComment\n\ntext,label\n\n"fine, really",pos\n,\nNA,007\n',
        'Text,,\n,,\ntext,label,\n"fine, really",pos,\nNA,007,\n',
        'text,label\n"fine, really",pos,\nNA,007,\n',
        ',review_text,Sentiment\n0,"fine, really",pos\n1,NA,007\n',
        'category,headline\npos,"fine, really"\n007,NA\n',
        'text,label\n"fine, really",pos\n\ufefftext,label\nNA,007\n',
        'title,text,stars,label\na,"fine, really",5,pos\nb,NA,1,007\n',
    ],
)
def test_resavings_give_the_same_records(tmp_path, content):
    assert pairs(write(tmp_path / "a.CSV", content)) == PAIRS


def test_quotes_in_csv(tmp_path):
    rows = ['"a, b\r\nc",1', 'a 5" disk,2', '"Hi" she said,3', '"open,4', '"say ""x""",5']
    assert pairs(write(tmp_path / "a.csv", "\n".join(["text,label", *rows]))) == [
        ("a, b\nc", "1"),
        ('a 5" disk', "2"),
        ('"Hi" she said', "3"),
        ('"open', "4"),
        ('say "x"', "5"),
    ]


def test_in_tsv_a_line_is_a_row(tmp_path):
    path = write(tmp_path / "a.tsv", 'id\ttext\n1\t"open\n2\tshut"\n3\t"a ""b"""\n4\t"a" "b"\n')
    assert texts(path) == ['"open', 'shut"', 'a "b"', '"a" "b"']


@pytest.mark.parametrize("name", ["text", "headline"])
def test_in_one_column_delimiters_are_text(tmp_path, name):
    path = write(tmp_path / "a.csv", f'{name}\none, two\n"three, four"\nfive\tsix; seven\ntext\n')
    assert texts(path, text_column=name) == ["one, two", "three, four", "five\tsix; seven", "text"]


def test_every_row_is_accounted_for(tmp_path):
    path = write(tmp_path / "a.csv", "Survey\ntext,label\na,1\n,1\nb,\n\ntext,label\n")
    assert skips(path, task="classify") == {
        "above the header": 1,
        "empty": 2,
        "no label": 1,
        "repeated header": 1,
    }
    assert ("b", None, None) in records(path, task="classify", labelled=False)


@pytest.mark.parametrize("name", ["a.tsv", "a.txt"])
def test_columns_by_number_when_there_is_no_header(tmp_path, name):
    path = write(tmp_path / name, "ham\tOk, see you\nspam\tWin now\n")
    found = pairs(path, text_column="2", label_column="1")
    assert found == [("Ok, see you", "ham"), ("Win now", "spam")]


def test_columns_by_name_in_any_case(tmp_path):
    path = write(tmp_path / "a.csv", "Export\nQuestion,Answer,Team\nwhy,because,red\n")
    assert pairs(path, text_column="answer", label_column="TEAM") == [("because", "red")]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("a,b\n1,2\n", {}, "The columns are 'a', 'b'. Choose one with --text-column"),
        (",kind,headline\n0,article,News\n", {}, "The columns are '', 'kind', 'headline'"),
        ("The first of my lines\nThe second\n", {}, "by number from 1"),
        ("review,comment\na,b\n", {}, "more than one column could be the text"),
        ("text,text\na,b\n", {"text_column": "text"}, "more than one column"),
        ("text,b\n1,2\n", {"text_column": "txet"}, "there is no column 'txet'"),
        ("text,date\na,b\n", {"task": "classify"}, "--label-column"),
        ("text,label\na,1\nb, c,1\n", {}, "line 3: the row has 3 cells, not 2"),
        ("text,label,note\na,1,\nb,1,\nb, c,1,\n", {}, "line 4: the row has 4 cells"),
        ('text,label\n"a\nb",1\ncut of', {}, "line 4: the row has 1 cell, not 2"),
        ('label,text\n1,a\n0,"cut\nof', {}, "line 3: a quote opens"),
        ("text,label\n" + 'x","y\n' * 500 + '"z,1\n', {}, "a quote opens"),
        ('text,label\n"a \\"b\\" c",1\n', {}, "line 2: a quote is escaped"),
    ],
    ids=range(13),
)
def test_doubt_and_damage_are_refused(tmp_path, content, options, expected):
    assert expected in refusal(write(tmp_path / "a.csv", content), **options)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    cells=st.lists(st.text('aé ,;|\t"\n', max_size=8), min_size=1, max_size=6),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, cells, delimiter, quoting):
    content = io.StringIO()
    rows = [["id", "text", "label"], *([n, cell, "x"] for n, cell in enumerate(cells))]
    csv.writer(content, delimiter=delimiter, quoting=quoting).writerows(rows)
    path = write(tmp_path_factory.getbasetemp() / "written.csv", content.getvalue())
    assert [record.text for record in records(path)] == [cell.strip() for cell in cells]


def test_several_text_columns_are_joined(tmp_path):
    path = write(tmp_path / "a.csv", "details,label,title\nNo heat ,x,Boiler\n,y,Door\n,z,\n")
    found = pairs(path, text_column=["title", "details"])
    assert found == [("Boiler\nNo heat", "x"), ("Door", "y")]
    assert "there is no column 'detail'" in refusal(path, text_column=["title", "detail"])


def test_a_row_of_totals_and_a_code_fence_are_no_records(tmp_path):
    path = write(tmp_path / "a.csv", "```csv\ntext,label\nTotal,1\nb,1\nTotal,2\n```\n")
    assert pairs(path) == [("Total", "1"), ("b", "1")]
