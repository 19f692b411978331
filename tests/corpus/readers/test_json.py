import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.corpus.helpers import pairs, records, refusal, skips, texts, write
from textmill.corpus.readers import decoding

ROWS = [{"text": "café", "label": 1}, {"text": "null", "label": "007"}]
LINES = "\n".join(map(json.dumps, ROWS))


@pytest.mark.parametrize("name", ["a.json", "a.JSONL"])
@pytest.mark.parametrize(
    "content",
    [
        LINES,
        "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
        LINES.replace("1}", '1.0, "score": NaN}'),
        LINES.replace('"text"', '"Text"', 1),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2, ensure_ascii=False).encode("utf-16"),
        json.dumps({"version": 2, "data": ROWS}, indent=2),
        "".join(json.dumps(row, indent=2) for row in ROWS),
    ],
    ids=range(8),
)
def test_resavings_give_the_same_records(tmp_path, name, content):
    assert pairs(write(tmp_path / name, content)) == [("café", "1"), ("null", "007")]


def test_strings_and_half_an_emoji(tmp_path):
    assert texts(write(tmp_path / "a.json", '["one\\r\\ntwo", "cut \\ud83d"]')) == [
        "one\ntwo",
        "cut \ufffd",
    ]


def test_one_record_with_a_list_is_not_a_wrapper(tmp_path):
    path = write(tmp_path / "a.jsonl", '{"text": "mine", "replies": [{"text": "theirs"}]}')
    assert texts(path) == ["mine"]


def test_missing_values_are_counted(tmp_path):
    content = '{"text": null, "label": 1}\n{"label": 1}\n{"text": "a", "label": NaN}\n{"text": "b"}'
    found = skips(write(tmp_path / "a.jsonl", content), task="classify")
    assert found == {"empty": 1, "no 'text' key": 1, "no label": 2}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (LINES + '\n{"text": "cut of', "line 3: is not valid JSON"),
        ('{"text": "a"\n' + LINES, "line 1: is not valid JSON"),
        ('[\n{"text": "a"},\n{"text": "b"}', "line 3: is not valid JSON"),
        ('[\n{"text": "a"},\n', "line 3: is not valid JSON"),
        ("[" * 100_000, "Nested too deeply"),
        (LINES + '\n{"text": ["a"]}', "line 3: the text or label holds a list"),
        (LINES + '\n"a"', "line 3: records must be all objects or all strings"),
        ('[["text", "label"], ["a", 1]]', "line 1: records must be all objects"),
        ('{"a": "x", "b": "y"}', "The columns are 'a', 'b'"),
    ],
    ids=range(9),
)
def test_damage_is_refused_with_its_place(tmp_path, content, expected):
    assert expected in refusal(write(tmp_path / "a.json", content))


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    cells=st.lists(st.text('aé😀 "\\\n[]{},', max_size=8), min_size=1, max_size=5),
    array=st.booleans(),
    indent=st.sampled_from([None, 1]),
    chunk=st.integers(1, 30),
)
def test_chunk_borders_change_nothing(tmp_path_factory, cells, array, indent, chunk):
    rows = [{"text": cell, "n": [-1.5e10, None, True]} for cell in cells]
    content = "\n".join(json.dumps(value, indent=indent) for value in ([rows] if array else rows))
    path = write(tmp_path_factory.getbasetemp() / "chunks.json", content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "CHUNK_BYTES", chunk)
        assert [record.text for record in records(path)] == [cell.strip() for cell in cells]
