import json
import os

import pytest

import textmill as api
from tests import command, corpora
from tests.corpus.tfds_sample import CLASSES, build_tfds_sample
from tests.in_process import textmill, textmill_json
from textmill.serving.rest import Servable


def test_the_summary(critic):
    metrics = critic.summary["metrics"]
    assert min(metrics["accuracy"], metrics["macro_f1"], metrics["auc"]) > 0.97
    assert metrics["classes"].keys() == metrics["confusion"].keys() == {"bad", "good"}
    assert critic.summary["skipped"] == {"no label": 1}


def test_classifying_texts(critic):
    found = api.load(critic.workspace).classify(["It is LOVELY.", "", "It is dreary."])
    assert [prediction.label for prediction in found[::2]] == ["good", "bad"]
    assert all(0.5 <= prediction.probability <= 1 for prediction in found)


def test_a_ticket_in_html_is_read_as_in_training(critic):
    plain, marked = (
        "It isn't lovely & fine.",
        '<div class="a"><p>It isn&#39;t lovely &amp; fine.</p></div>',
    )
    servable = Servable(critic.workspace / "serving/1")
    assert servable.model.classify(marked) == servable.model.classify(plain)
    calls = (servable.check(json.dumps({"instances": [text]}).encode()) for text in (plain, marked))
    assert len({*map(servable.predict, calls)}) == 1
    first, second = textmill_json("classify", plain, marked, "--workspace", critic.workspace)[
        "predictions"
    ]
    assert first["probability"] == second["probability"]


def test_a_classifier_refuses_next_word_commands(critic):
    with pytest.raises(api.InputError, match="--task next-word"):
        api.load(critic.workspace).generate()
    done = textmill("neighbours", "lovely", "--workspace", critic.workspace, expect=2)
    assert "no word vectors" in done.stderr


def test_a_small_corpus_is_cross_validated_and_trained_on_whole(critic):
    assert critic.summary["records"] == {"train": 900, "validation": 0, "test": 0}
    assert (critic.summary["folds"], critic.summary["metrics"]["records"]) == (5, 900)
    assert all(critic.summary["metrics"][f"{name}_margin"] for name in ("accuracy", "macro_f1"))


@pytest.mark.slow
def test_a_tfds_data_set_goes_through_with_its_own_splits_and_classes(tmp_path):
    rows = [(text, int(label == "good")) for text, label in corpora.reviews(700)]
    name = build_tfds_sample(tmp_path / "data", {"train": rows[:600], "test": rows[600:]})
    summary = command.textmill_json(
        *("run", name, "--task=classify", "--set=model.network=lstm", "--set=data.folds=0"),
        cwd=tmp_path,
        env=os.environ | {"TFDS_DATA_DIR": str(tmp_path / "data")},
    )
    assert (summary["status"], summary["records"]["test"]) == ("pushed", 100)
    assert list(summary["metrics"]["classes"]) == CLASSES
