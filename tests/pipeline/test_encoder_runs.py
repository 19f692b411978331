import shutil
import subprocess
import sys

import pytest

import textmill
from tests import corpora, in_process
from tests.encoders import write_encoder
from textmill.models.encodings import Encodings

ROWS = corpora.reviews(330)
PLAIN = """
import sys, tensorflow as tf, tensorflow_text
model = tf.saved_model.load(sys.argv[1])
print(model.signatures["serving_default"](text=tf.constant(["It is awful."]))["label"][0].numpy())
"""


@pytest.mark.slow
def test_a_night_encodes_only_new_records_and_the_model_stands_alone(tmp_path, monkeypatch):
    encoder, workspace, encoded = write_encoder(tmp_path / "encoder"), tmp_path / "workspace", []

    def counting(self, texts, name, encode, of=Encodings.of):
        return of(self, texts, name, lambda new: encoded.extend(new) or encode(new))

    monkeypatch.setattr(Encodings, "of", counting)
    for version, rows, new in ((1, ROWS[:300], 300 + 2), (2, ROWS, 30)):  # and the classes' names
        encoded.clear()
        corpus = corpora.write_table(tmp_path / "rows.csv", rows)
        summary = in_process.run(
            corpus, workspace, task="classify", settings={"model.encoder": str(encoder)}
        )
        assert (summary.status, summary.version, len(encoded)) == ("pushed", version, new)
    shutil.rmtree(encoder)
    assert textmill.load(workspace).classify("It is superb.")[0].label == "good"
    done = subprocess.run(
        [sys.executable, "-c", PLAIN, workspace / "serving/2"], capture_output=True
    )
    assert done.stdout.strip() == b"b'bad'"
