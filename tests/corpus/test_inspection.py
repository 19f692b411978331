from tests.corpus.helpers import make_settings, sources, write
from textmill.corpus.inspection import inspect


def test_the_report(tmp_path):
    write(tmp_path / "a.csv", "id,text,label\n1,one two,x\n2,,x\n" + "3,three,y\n" * 30)
    report = inspect(sources(tmp_path), make_settings()).model_dump(mode="json")
    assert (report["files"], report["records"], report["skipped"]) == (1, 31, {"empty": 1})
    assert report["sample"] == ["one two"] + ["three"] * 19
    assert report["labels"] == {"x": 1, "y": 30}
    assert report["encodings"] == {"utf-8": 1}
    assert report["words"] == {"total": 32, "min": 1, "median": 1, "p95": 1, "max": 2}
    assert report["sources"][0]["columns"] == ["id", "text", "label"]


def test_labels_that_a_run_would_not_use_cannot_stop_it(tmp_path):
    write(tmp_path / "a.jsonl", '{"text": "one", "labels": ["a", "b"]}')
    report = inspect(sources(tmp_path), make_settings())
    assert (report.records, report.labels) == (1, {})


def test_words_of_a_very_long_record(tmp_path):
    write(tmp_path / "a.txt", "abcd " * 700_000)
    assert inspect(sources(tmp_path), make_settings()).words.total == 700_000
