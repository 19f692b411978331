"""When a `needed` test fails, the library has been mended: delete the workaround."""

from pathlib import Path

import apache_beam as beam
import pytest
import tensorflow as tf
import tensorflow_transform as tft
import tensorflow_transform.beam as tft_beam

from textmill.runtime.beam_options import LOCAL_RUNNER
from textmill.workarounds.tft_vocabulary import escape_line_breaks, read_vocabulary_file


@pytest.fixture(scope="module")
def file_of(tmp_path_factory):
    def preprocessing_fn(inputs):
        tokens = inputs["token"]
        tft.vocabulary(tokens, vocab_filename="stock")
        tft.vocabulary(escape_line_breaks(tokens), vocab_filename="escaped")
        tft.vocabulary(tokens, frequency_threshold=9, vocab_filename="empty")
        return inputs

    folder = str(tmp_path_factory.mktemp("vocabularies"))
    about = tft.DatasetMetadata.from_feature_spec({"token": tf.io.FixedLenFeature([], tf.string)})
    with beam.Pipeline(argv=[LOCAL_RUNNER]) as pipeline, tft_beam.Context(f"{folder}/scratch"):
        rows = pipeline | beam.Create([{"token": token} for token in ("a", "a", "\n")])
        graph = (rows, about) | tft_beam.AnalyzeDataset(preprocessing_fn)
        _ = graph | tft_beam.WriteTransformFn(folder)
    return tft.TFTransformOutput(folder).vocabulary_file_by_name


def test_it_is_needed(file_of):
    assert Path(file_of("stock")).read_text() == "a\n"
    assert Path(file_of("empty")).read_text().strip()


def test_a_line_break_is_kept_and_nothing_is_made_up(file_of):
    assert read_vocabulary_file(file_of("escaped")) == ["a", "\n"]
    assert read_vocabulary_file(file_of("empty")) == []
