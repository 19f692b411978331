"""`score` and `classify` over files. Most run in this process, which spares loading TensorFlow."""

import csv
import json
import math
import os
import signal

import pyarrow.parquet
import pytest
from typer.testing import CliRunner

from tests import corpora
from tests.command import snapshot, textmill
from textmill.cli import app
from textmill.corpus import parts
from textmill.runtime import batch, model
from textmill.text import batching

pytestmark = pytest.mark.xdist_group("batch")

ON_BEAM = "--beam-arg=--direct_num_workers=1"
each_way = pytest.mark.parametrize("way", [[], [ON_BEAM]], ids=["direct", "beam"])


def run(trained, *arguments, expect=0):
    done = CliRunner().invoke(app, [*map(str, arguments), f"--workspace={trained.workspace}"])
    assert done.exit_code == expect, done.output
    return done


def read_json_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def tiny_shares(monkeypatch):
    """Small files are then cut, shared out and batched as large ones are."""
    monkeypatch.setattr(parts, "PART_BYTES", 3_000)
    monkeypatch.setattr(batch, "SHARE_BYTES", 3_000)
    monkeypatch.setattr(batching, "_BATCH_CHARACTERS", 2_000)


def test_every_row_keeps_its_place_across_shares(critic, tmp_path, tiny_shares):
    texts = [text if row % 7 else "" for row, (text, _) in enumerate(corpora.reviews(600), 1)]
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(100))
    table = [("Two lines,\nboth lovely.", "x"), ("", "x")]
    corpora.write_table(tmp_path / "folder" / "a.csv", table)
    inputs = [
        "--input",
        corpora.write_lines(tmp_path / "z.txt", texts),
        "--input",
        tmp_path / "folder",
    ]
    output = tmp_path / "out.jsonl"

    summary = json.loads(run(critic, "classify", *inputs, "--output", output, "--json").stdout)

    rows = read_json_lines(output)
    assert [(row["file"], row["row"], row["text"]) for row in rows] == [
        *(("z.txt", number, text) for number, text in enumerate(texts, 1)),
        *(("a.csv", number, text) for number, (text, _) in enumerate(table, 1)),
    ]
    assert [row["skipped"] for row in rows] == [None if row["text"] else "empty" for row in rows]
    answered = [row for row in rows if row["text"]]
    expected = model.load(critic.workspace).classify(row["text"] for row in answered)
    assert [row["label"] for row in answered] == [found.label for found in expected]
    assert [row["probability"] for row in answered] == pytest.approx([p for _, p in expected])
    assert (summary["rows"], summary["answered"]) == (602, 516)
    assert summary["skipped"] == {"empty": 86, "binary file": 1}
    assert sum(summary["labels"].values()) == 516


@each_way
def test_json_and_plain_output_have_an_entry_for_each_row(critic, tmp_path, way):
    lines = corpora.write_lines(tmp_path / "in.txt", ["It is lovely.", "", "It is awful."])
    good, empty, bad = json.loads(run(critic, "classify", "--input", lines, "--json", *way).stdout)[
        "predictions"
    ]
    assert (good["label"], bad["label"], list(good)) == (
        "good",
        "bad",
        ["label", "probability", "labels"],
    )
    assert empty == {"label": None, "probability": None, "labels": [], "skipped": "empty"}
    plain = f"good\t{good['probability']:.3f}\n-\tempty\nbad\t{bad['probability']:.3f}\n"
    assert run(critic, "classify", "--input", lines, *way).stdout == plain


@each_way
@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet"])
def test_rows_carry_the_other_columns_of_each_file(critic, tmp_path, way, suffix):
    corpora.write_lines(tmp_path / "a.csv", ["id,text,label", "007,It is lovely.,old", "8,,old"])
    corpora.write_lines(tmp_path / "b.jsonl", ['{"text": "It is awful.", "by": {"a": "b"}}'] * 2)
    output = tmp_path / f"out{suffix}"
    inputs = (f"--input={tmp_path / name}" for name in ("a.csv", "b.jsonl"))
    run(critic, "classify", *inputs, "--top=2", "--explain", "--output", output, *way)
    read = {
        ".jsonl": read_json_lines,
        ".csv": lambda path: list(csv.DictReader(path.read_text().splitlines())),
        ".parquet": lambda path: pyarrow.parquet.read_table(path).to_pylist(),
    }
    rows = read[suffix](output)
    names = ("id", "input_label", "by", "label")
    assert [[row.get(name) or None for name in names] for row in rows[:3]] == [
        ["007", "old", None, "good"],
        ["8", "old", None, None],
        [None, None, '{"a": "b"}', "bad"],
    ]
    if suffix == ".csv":
        assert rows[0]["labels"] == "good; bad"
    else:
        assert [one["label"] for one in rows[0]["labels"]] == ["good", "bad"]
        assert rows[0]["evidence"][0]["word"] == "lovely"


def test_texts_given_as_arguments_can_be_written_too(critic, tmp_path):
    run(critic, "classify", "It is lovely \udcff", " ", "--output", tmp_path / "out.parquet")
    rows = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()
    assert [(row["file"], row["row"], row["label"]) for row in rows] == [
        (None, 1, "good"),
        (None, 2, None),
    ]


@each_way
def test_scores_of_rows_add_up_to_the_models_own(writer, tmp_path, way):
    texts = [*corpora.sentences(5), "", " ".join(corpora.sentences(300)), "zebra"]
    lines, output = corpora.write_lines(tmp_path / "in.txt", texts), tmp_path / "out.csv"
    summary = json.loads(run(writer, "score", lines, "--output", output, "--json", *way).stdout)
    loaded = model.load(writer.workspace)
    expected = loaded.score(filter(None, texts))
    assert {name: summary[name] for name in expected} == pytest.approx(expected, rel=1e-4)
    with output.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["text"] for row in rows] == texts
    assert (rows[5]["skipped"], rows[5]["tokens"]) == ("empty", "")
    for row in rows[6:]:
        alone = loaded.score(row["text"])
        for name in ("tokens", "log_probability", "perplexity", "bits_per_byte"):
            assert math.isclose(float(row[name]), alone[name], rel_tol=1e-4)


@each_way
def test_damaged_input_is_named_and_leaves_the_old_output(critic, tmp_path, way, monkeypatch):
    damaged = corpora.write_lines(tmp_path / "in.jsonl", ['{"text": "fine"}'] * 200 + ['{"te'])
    output = corpora.write_lines(tmp_path / "out.csv", ["yesterday's"])
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    before = snapshot(tmp_path)
    done = run(critic, "classify", "--input", damaged, "--output", output, *way, expect=2)
    assert done.stderr.startswith("Error: in.jsonl, line 201:")
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("option", "reason"),
    [
        ("--output=in.csv", "is also an input"),
        ("--output=link.csv", "is also an input"),
        ("--output=out.xlsx", "must end in .jsonl, .csv or .parquet"),
        ("--output=absent/out.csv", "No such file or directory"),
        ("--output=folder.csv", "not a regular file"),
        ("--output=gs://bucket/out.csv", "must be a local file"),
        ("--beam-arg=--runner=Walker", "Beam refused"),
        ("--beam-arg=--direct_num_workers=many", "invalid int value"),
        ("--beam-arg=--temp_location=absent", "Cannot write to absent"),
        ("--version=9", "no version 9"),
    ],
)
def test_a_bad_option_is_refused_and_changes_nothing(critic, tmp_path, monkeypatch, option, reason):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "link.csv").symlink_to(corpora.write_table(tmp_path / "in.csv", corpora.reviews(3)))
    (tmp_path / "folder.csv").mkdir()
    before = snapshot(tmp_path)
    assert reason in run(critic, "classify", "--input=in.csv", option, expect=2).stderr
    assert snapshot(tmp_path) == before


def test_the_other_tasks_model_and_blank_input_are_refused(writer, critic, tmp_path):
    blank = corpora.write_table(tmp_path / "blank.csv", [("", "x")])
    assert "--task classify" in run(writer, "classify", "text", expect=2).stderr
    assert "--task next-word" in run(critic, "score", blank, expect=2).stderr
    done = run(writer, "score", blank, "--output", tmp_path / "out.csv", expect=2)
    assert "no text to score" in done.stderr
    assert list(tmp_path.iterdir()) == [blank]


def test_a_terminated_job_leaves_no_files(critic, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(
        model.Model, "classify_records", lambda *_, **__: signal.raise_signal(signal.SIGTERM)
    )
    output = tmp_path / "out.csv"
    run(critic, "classify", "--input", critic.corpus, "--output", output, ON_BEAM, expect=130)
    assert list(tmp_path.iterdir()) == []


def test_a_job_on_worker_processes_is_quiet_and_imports_no_tfx(critic, tmp_path):
    (tmp_path / "tfx.py").write_text("raise SystemExit('TFX was imported')")
    path = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
    output = tmp_path / "out.parquet"
    done = textmill(
        *("classify", "--input", critic.corpus, "--output", output),
        *("--workspace", critic.workspace, "--beam-arg=--direct_running_mode=multi_processing"),
        env=os.environ | {"PYTHONPATH": path},
    )
    assert done.stdout == f"Wrote {output}, with answers in 901 of 901 rows.\n"
    assert done.stderr == ""
    labels = pyarrow.parquet.read_table(output)["label"].to_pylist()
    assert labels[:900] == [label for _, label in corpora.reviews(900)]
