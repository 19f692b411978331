import csv

import pytest

import textmill as api
from tests import corpora, in_process
from tests.in_process import textmill, textmill_json


def test_changed_labels_come_first_with_their_lines(critic, tmp_path):
    rows = [("Two lines,\nboth lovely.", "good"), ("", ""), *corpora.reviews(400)]
    for place in (50, 300):
        rows[place] = rows[place][0], "bad" if rows[place][1] == "good" else "GOOD"
    table, output = corpora.write_table(tmp_path / "a.csv", rows), tmp_path / "found.csv"
    command = ["mislabels", table, "--workspace", critic.workspace]
    assert "a.csv:53" in textmill(*command, "--output", output).stdout
    found = sorted([*csv.DictReader(output.open())][:2], key=lambda row: int(row["row"]))
    assert [(row["file"], row["line"], row["row"], row["text"]) for row in found] == [
        ("a.csv", str(place + 3), str(place + 1), rows[place][0]) for place in (50, 300)
    ]
    assert all({row["label"], row["suggested"]} == {"good", "bad"} for row in found)
    assert "also an input" in textmill(*command, "--output", table, expect=2).stderr


def test_the_last_runs_input_is_the_default(critic, writer):
    assert api.mislabels(critic.workspace) == []
    refused = textmill_json("mislabels", "--workspace", writer.workspace, expect=2)
    assert "--task classify" in refused["error"]


@pytest.mark.runs
def test_the_columns_and_drops_of_training_hold_for_later_commands(tmp_path):
    rows = [(text, "Dear all", label) for text, label in corpora.reviews(200)]
    table, workspace = tmp_path / "a.csv", tmp_path / "workspace"
    with table.open("w", newline="") as file:
        csv.writer(file).writerows([("subject", "body", "queue"), *rows, ("Superb.", "Zed", "bad")])
    columns = {"text_column": ["subject", "body"], "label_column": "queue"}
    in_process.run(table, workspace, task="classify", drop_patterns=["Zed"], **columns)
    assert not any("Zed" in one.text for one in api.mislabels(workspace, table))
    fresh = corpora.write_table(
        tmp_path / "b.csv", [*corpora.reviews(400)[200:], ("Superb!", "bad")]
    )
    assert api.mislabels(workspace, fresh)[0].text == "Superb!"
    assert api.evaluate(table, workspace).metrics["accuracy"] > 0.99
    found = textmill_json("classify", "--input", table, "--workspace", workspace)["predictions"]
    assert [one["label"] for one in found[:200]] == [label for _, _, label in rows]
    other = corpora.write_table(tmp_path / "other.csv", corpora.reviews(20))
    assert api.evaluate(other, workspace).metrics["accuracy"] == 1
