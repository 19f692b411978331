import shutil

import pytest

from tests.corpus.helpers import pairs, refusal, skips, sources, write
from tests.corpus.tfds_sample import build_tfds_sample
from textmill.corpus.fingerprint import fingerprint

pytestmark = pytest.mark.xdist_group("tfds")
NAME = "tfds:textmill_sample"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tfds")
    build_tfds_sample(folder)
    return folder


@pytest.fixture(autouse=True)
def data_dir(built, monkeypatch):
    monkeypatch.setenv("TFDS_DATA_DIR", str(built))


def test_own_splits_and_class_names():
    assert [source.split for source in sources(NAME)] == ["train", "test"]
    assert pairs(NAME) == [
        ("a fine café", "positive"),
        ("a dull film", "negative"),
        ("fine work", "positive"),
        ("dull work", "negative"),
    ]
    assert skips(NAME, task="classify") == {"no label": 1}


def test_a_given_split_replaces_the_own_one(tmp_path):
    found = sources(NAME, test=str(write(tmp_path / "held.txt", "held out")))
    assert [(source.split, source.format) for source in found] == [
        ("train", "tfds"),
        ("test", "text"),
    ]


def test_a_copied_folder_has_the_same_fingerprint_until_it_is_damaged(built, tmp_path):
    copy = shutil.copytree(built / "textmill_sample/1.0.0", tmp_path / "copy")
    assert fingerprint(sources(f"tfds:{copy}")) == fingerprint(sources(NAME))
    [shard] = copy.glob("*train.tfrecord*")
    shard.write_bytes(shard.read_bytes()[:-9])
    assert fingerprint(sources(f"tfds:{copy}")) != fingerprint(sources(NAME))
    assert "damaged or cut off" in refusal(f"tfds:{copy}")


def test_wrong_names_are_explained(tmp_path):
    assert "no such data set" in refusal("tfds:textmill_absent")
    assert "could not be loaded" in refusal(f"tfds:{tmp_path}")
    assert "The columns are 'label', 'text'" in refusal(NAME, text_column="body")
    assert "has no validation split" in refusal(NAME, validation=NAME)


def test_a_data_set_that_is_not_yet_prepared_is_prepared_quietly(capsys):
    import tensorflow_datasets as tfds

    class TextmillGenerated(tfds.core.GeneratorBasedBuilder):
        VERSION = "1.0.0"

        def _info(self):
            features = {"sentence": tfds.features.Text(), "label": tfds.features.Text()}
            return tfds.core.DatasetInfo(
                builder=self, features=tfds.features.FeaturesDict(features)
            )

        def _split_generators(self, dl_manager):
            return {"everything": self._generate_examples()}

        def _generate_examples(self):
            yield 0, {"sentence": "made here", "label": "new"}

    assert pairs("tfds:textmill_generated") == [("made here", "new")]
    assert capsys.readouterr().out == ""
