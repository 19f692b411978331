"""The command, the settings, pruning, and the export inside a version."""

import tarfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
import tensorflow as tf

import textmill as api
from tests import in_process
from tests.models import tiny
from tests.pipeline.test_multilabel_runs import BOTH, NONE, ROWS, write
from tests.tasks.next_word import mixing
from textmill.pipeline.config import load_settings
from textmill.runtime.portable import textmill_lite
from textmill.schemas.card import EXPORT_PATH
from textmill.tasks import exporting
from textmill.text.marks import UNKNOWN
from textmill.text.ngram_counts import NgramCounts

pytestmark = pytest.mark.xdist_group("export")

LIMIT = 0.14


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"text.morphemes": True}, "text.morphemes"),
        ({"task": "classify", "model.encoder": "any"}, "model.encoder"),
        ({"task": "classify", "model.network": "lstm"}, "model.network=lstm"),
        ({"model.bidirectional": True}, "model.bidirectional"),
        ({"text.tokenizer": "character"}, "text.tokenizer=character"),
        ({"completion.mixture": False}, "completion.mixture"),
    ],
)
@pytest.mark.parametrize("wish", [{"export.portable": True}, {"export.max_megabytes": 1}])
def test_what_cannot_be_exported_is_refused_by_name(options, name, wish):
    assert name in load_settings(None, None, options).export_obstacle
    with pytest.raises(api.InputError, match=f"{name}.* cannot be exported"):
        load_settings(None, None, options | wish)


def test_a_model_of_format_1_is_to_be_trained_again(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "workspace/formats/1.tar.xz") as tar:
        tar.extractall(tmp_path, filter="data")
    with pytest.raises(api.InputError, match=r"an earlier textmill\. Run again"):
        api.export(tmp_path / "out", tmp_path / "classify" / "textmill-workspace")
    assert not (tmp_path / "out").exists()


def test_no_file_of_the_users_is_overwritten(critic, tmp_path):
    for name in ("textmill_lite.py", "text.json"):
        (tmp_path / name).write_text("mine")
    refused = {
        tmp_path: "has its own text",
        tmp_path / "text.json": "cannot be written",
        critic.workspace / "serving" / "2": "in the serving directory",
        "": "Name a local folder",
    }
    for target, message in refused.items():
        with pytest.raises(api.InputError, match=message):
            api.export(target, critic.workspace)
    folder = Path(api.export(tmp_path / "new", critic.workspace).path)
    for name in ("index.html", "model.tflite"):
        (folder / name).write_text("mine")
    api.export(folder, critic.workspace)
    assert (folder / "index.html").read_text() == "mine"
    assert textmill_lite.load(folder).classify("It is superb.")[0].label == "good"


@pytest.mark.parametrize("power", [0.5, 1, 2])
def test_pruning_finds_nearly_the_largest_that_fits(power):
    def pruned(share):
        return {"model": bytes(round(2e5 + 8e5 * share**power))}

    assert 0.45e6 < exporting.size_of(exporting.within(0.5, pruned(1), pruned)) <= 0.5e6
    assert exporting.within(1, pruned(1), None) == pruned(1)
    with pytest.raises(api.InputError, match=r"cannot bring this export under 0\.2"):
        exporting.within(0.1, pruned(1), pruned)


def test_pruned_words_are_unknown_to_the_network_and_still_listed():
    network, data = mixing.model_of(["a b c d e f", "a b c"])
    smaller, less = network.pruned(replace(data, listed=["g"]), tiny.SCHEDULE, 0.5)
    assert (less.vocabulary.tokens, less.listed) == ([*"abc"], [*"gdef"])
    assert 0 < len(less.ngrams.words) <= len(data.ngrams.words) / 4 + 1
    assert less.ngrams.words.max() < len(less.vocabulary)
    whole, cut = (tf.nn.softmax(one.bias.value).numpy() for one in (network, smaller))
    assert cut[UNKNOWN] == pytest.approx(whole[UNKNOWN] + whole[len(cut) :].sum(), rel=1e-4)


def test_the_commonest_ngrams_keep_their_order():
    columns = [7, 7, 7, 9], [3, 4, 8, 3], [9, 2, 9, 5], [20, 20, 20, 5]
    kept = NgramCounts(*map(np.array, columns)).commonest(0.5, ids=8)
    assert (kept.contexts.tolist(), kept.counts.tolist()) == ([7, 9], [9, 5])


@pytest.mark.runs
def test_a_version_holds_its_export_at_the_size_asked_for(tmp_path):
    corpus, workspace = write(tmp_path / "tags.jsonl", ROWS), tmp_path / "workspace"

    def run(**settings):
        return in_process.run(corpus, workspace, task="multilabel", settings=settings)

    summary = run(**{"export.max_megabytes": LIMIT})
    figures = summary.metrics["export"]
    assert summary.records["test"] > 0
    assert 0.9e6 * LIMIT < figures["bytes"] <= 1e6 * LIMIT
    assert min(figures["value"], figures["saved_model"]) > 0.9
    assert api.export(tmp_path / "out", workspace).bytes == figures["bytes"]
    model = textmill_lite.load(workspace / "serving" / "1" / EXPORT_PATH)
    both, none = model.classify([BOTH, NONE])
    assert ({one.label for one in both.labels}, none.label) == ({"good", "bad"}, None)

    with patch.object(textmill_lite.Model, "classify", lambda _, texts: [none] * len(texts)):
        broken = run(**{"export.max_megabytes": 2 * LIMIT})
    assert (broken.status, broken.version) == ("rejected", 1)
    assert "where the SavedModel has" in broken.reason
