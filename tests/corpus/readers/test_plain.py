import gzip
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.corpus.helpers import pairs, records, refusal, skips, texts, write
from textmill.corpus.readers import unpacking

LINES = ["The café served a naïve crème brûlée — it’s £5.", "NA", "007", "Then we all went home."]
CLEAN = "\n".join(LINES) + "\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\ufeff"),
        CLEAN.replace("\n", " \t\n\n"),
        CLEAN.replace("home.", "home.\0"),
        CLEAN.rstrip(),
        unicodedata.normalize("NFD", CLEAN),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
    ids=range(12),
)
@pytest.mark.parametrize("name", ["a.txt", "My [1].TXT.GZ", "notes"])
def test_resavings_give_the_same_records(tmp_path, name, content):
    assert texts(write(tmp_path / name, content)) == LINES


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("it’s fine", "cp1252"),
        ("‘Atlanta’ is back", "cp1252"),
        ("Call it “done” – or don’t…", "cp1252"),
        ("El envío no llegó a mi país", "mac-roman"),
    ],
)
def test_a_few_words_in_a_code_page(tmp_path, text, encoding):
    assert texts(write(tmp_path / "a.txt", text.encode(encoding))) == [text]


def test_the_given_encoding_wins(tmp_path):
    assert texts(write(tmp_path / "a.txt", "да".encode("koi8-r")), encoding="koi8-r") == ["да"]


def test_units(tmp_path):
    path = write(tmp_path / "a.txt", "\none\r\ntwo\u2028too\r\n \r\n\r\nthree\n")
    assert texts(path) == ["one", "two\u2028too", "three"]
    assert skips(path) == {"empty": 3}
    assert texts(path, unit="paragraph") == ["one\ntwo\u2028too", "three"]
    assert texts(path, unit="file") == ["one\ntwo\u2028too\n \n\nthree"]


def test_drops_are_counted_by_reason(tmp_path):
    path = write(tmp_path / "a.txt", "Unknown\nUnknown pleasures\n[Chorus]\ncafé\n")
    options = {"drop": ["Unknown", "cafe\u0301"], "drop_patterns": [r"^\[.*\]$"]}
    assert texts(path, **options) == ["Unknown pleasures"]
    assert skips(path, **options) == {"dropped by data.drop": 2, "dropped by data.drop_patterns": 1}


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (b"one\ntwo\nit\x92s", {"encoding": "utf-8"}, "line 3: is not valid utf-8"),
        (b"one\rtwo\rit\x81s", {"encoding": "cp1252"}, "line 3: is not valid cp1252"),
        ("하나\n둘\n셋이다".encode()[:-1], {}, "line 3: is not valid utf-8"),
        (b"some words\n" * 999 + bytes(20), {}, "line 1000: a run of zero bytes"),
        (gzip.compress(b"one\ntwo\nthree")[:-8], {}, "line 3: the gzip data is damaged or cut"),
        (bytes(range(256)), {}, "is not text"),
        (b"", {}, "the file is empty"),
        (gzip.compress(b""), {}, "the file is empty"),
    ],
    ids=range(8),
)
def test_damage_is_refused_with_its_place(tmp_path, content, options, expected):
    message = refusal(write(tmp_path / "a.txt", content), **options)
    assert "a.txt" in message
    assert expected in message


@pytest.mark.parametrize(
    "prose",
    [
        "Well, well\nSo, so\nNo, no\nYes, yes",
        "Review, comment, share\nOne, two, three\nFour, five, six\nSeven, eight, nine",
        "\tIndented text\n\tand more\n\tand more\n\tand more",
        "HAMLET\tA message\nHORATIO\tMy lord\nHAMLET\tWell\nHORATIO\tYes",
        "Text\nis the first word\nof this file",
        "Comment\tthis is what she wrote to me that day, at last\nx\ty\nx\ty\nx\ty",
        '{"so" he said}\n[Chorus]',
    ],
)
def test_prose_is_never_a_table(tmp_path, prose):
    assert texts(write(tmp_path / "a.txt", prose)) == [line.strip() for line in prose.split("\n")]


@pytest.mark.parametrize(
    "table",
    [
        "id\tdocument\tlabel\n1\tfine, really\t1\n",
        'text,label\n"fine, really",1\n',
        '{"text": "fine, really", "label": 1}\n{"text": ""}\n',
    ],
)
def test_a_table_named_as_text_is_a_table(tmp_path, table):
    assert pairs(write(tmp_path / "a.txt.gz", gzip.compress(table.encode()))) == [
        ("fine, really", "1")
    ]


def test_plain_text_has_no_labels_but_can_be_classified(tmp_path):
    path = write(tmp_path / "a.txt", "one\n\ntwo\n")
    assert "plain text has no labels" in refusal(path, task="classify")
    found = records(path, task="classify", labelled=False)
    assert found == [("one", None, None), ("", None, "empty"), ("two", None, None)]


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    lines=st.lists(st.text("aé한😀 ,\t", max_size=6), min_size=1, max_size=8),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    chunk=st.integers(1, 9),
)
def test_chunk_borders_change_nothing(tmp_path_factory, lines, end, encoding, chunk):
    content = "".join(line + end for line in lines).encode(encoding)
    path = write(tmp_path_factory.getbasetemp() / "chunks.txt", content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(unpacking, "CHUNK_BYTES", chunk)
        found = records(path, encoding=encoding)
    assert [record.text for record in found] == [line.strip() for line in lines]


def test_local_files_need_no_heavy_library(tmp_path):
    program = f"""
import sys
from textmill.schemas.settings import Settings
from textmill.corpus.discovery import find_sources
from textmill.corpus.inspection import inspect
inspect(find_sources([{str(write(tmp_path / "a.csv", "text"))!r}], Settings()), Settings())
print(sorted({{"tensorflow", "apache_beam", "pandas", "pyarrow"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_inside_a_line_odd_spaces_are_text(tmp_path):
    line = "a \ufeff b\u2003c"  # WikiText-2 has U+FEFF as a token
    assert texts(write(tmp_path / "a.txt", line)) == [line]
