import json

import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.corpus.helpers import pairs, records, refusal, skips, texts, write
from textmill.corpus.readers import unpacking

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
        patch.setattr(unpacking, "CHUNK_BYTES", chunk)
        assert [record.text for record in records(path)] == [cell.strip() for cell in cells]


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records"])
@pytest.mark.parametrize("index", [[7, 3], ["x", "y"]])
def test_what_pandas_writes(tmp_path, orient, index):
    content = pandas.DataFrame(ROWS, index).to_json(orient=orient)
    assert pairs(write(tmp_path / "a.json", content)) == [("café", "1"), ("null", "007")]


def test_dotted_paths(tmp_path):
    ticket = {"meta": {"team": "tax"}, "a.b": "flat", "turns": [{"say": "one"}, {"say": "two"}]}
    path = write(tmp_path / "a.jsonl", f"{json.dumps(ticket)}\n" * 2)
    assert "The columns are 'meta.team', 'a.b', 'turns.say'" in refusal(path)
    assert texts(path, text_column="a.b") == ["flat"] * 2
    assert texts(path, text_column="turns.1.say") == ["two"] * 2
    found = pairs(path, text_column=["a.b", "Turns.say"], label_column="meta.team")
    assert found == [("flat\none", "tax"), ("flat\ntwo", "tax")] * 2
    write(path, json.dumps({"reply": {"items": ROWS}, "users": [{"name": "x"}]}))
    found = pairs(path, text_column="reply.items.text", label_column="reply.items.label")
    assert found == [("café", "1"), ("null", "007")]


@given(st.lists(st.sampled_from(["a", "B", "c d", "0x"]), min_size=1, max_size=5), st.data())
def test_a_path_finds_every_text_below_it(tmp_path_factory, steps, data):
    record, count = "found", 1
    for step in reversed(steps):
        if isinstance(record, dict) and (copies := data.draw(st.integers(0, 2))):
            record, count = [record] * copies, count * copies
        record = {"other": 1, step: record}
    path = write(tmp_path_factory.getbasetemp() / "deep.jsonl", f"{json.dumps(record)}\n" * 2)
    assert texts(path, text_column=".".join(steps)) == ["found"] * 2 * count


@pytest.mark.parametrize("broken", ['{"text": "a"', '{"text":', '{"text": ["a",', '{"text": a}'])
@pytest.mark.parametrize("rest", ["\n", f"\n\n{LINES}\n"])
def test_an_error_names_the_line_of_its_record_and_no_other(tmp_path, broken, rest):
    message = refusal(write(tmp_path / "a.jsonl", f"{LINES}\n\n{broken}{rest}"))
    assert message.startswith("a.jsonl, line 4: is not valid JSON")
    assert message.count("line") == 1


def test_an_error_in_indented_json_names_its_own_line(tmp_path):
    content = json.dumps({"data": ROWS}, indent=1).replace('"007"', "007")
    assert "a.json, line 9: " in refusal(write(tmp_path / "a.json", content))
