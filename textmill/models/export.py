"""Writes the self-contained SavedModel: raw text in, stock CPU ops only."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

from textmill.models.classifiers import Classifier
from textmill.models.generation import Generator
from textmill.models.grouping import in_length_groups
from textmill.models.network import Network
from textmill.models.next_word import NextWordNetwork
from textmill.models.ngram_classifier import NgramClassifier
from textmill.models.scoring import Scorer
from textmill.models.suggestion import CharacterSuggester, WordSuggester
from textmill.schemas.signatures import GENERATE_DEFAULTS, MODEL_NAME, text_input
from textmill.text.ngrams import at_least_one, hashed_ngrams
from textmill.text.tokenizer import shorten, tokenize
from textmill.text.vocabulary import Vocabulary

# A signature's function, and one row of input for it, by name.
Signatures = dict[str, tuple[Callable[..., dict[str, tf.Tensor]], dict[str, Any]]]


def next_word_signatures(
    network: NextWordNetwork, vocabulary: Vocabulary, counts: np.ndarray
) -> Signatures:
    suggester = CharacterSuggester if vocabulary.tokenizer == "character" else WordSuggester
    text = {text_input(network.settings): "the "}
    prompt = {text_input(network.settings, "prompt"): "the"}
    return {
        "serving_default": (suggester(network, vocabulary), text),
        "generate": (Generator(network, vocabulary), prompt | GENERATE_DEFAULTS),
        "score": (Scorer(network, vocabulary, counts), text),
    }


def classifier_signatures(
    network: Classifier, vocabulary: Vocabulary, sharpness: float
) -> Signatures:
    settings = network.settings

    def classify(text: tf.Tensor) -> dict[str, tf.Tensor]:
        if isinstance(network, NgramClassifier):
            logits = network.logits(network.rows_of(hashed_ngrams(text, settings)))
        else:
            ids = at_least_one(vocabulary.encode(shorten(tokenize(text, settings), settings)))
            logits = in_length_groups(network.logits, ids, len(network.classes))
        return {
            "label": tf.gather(network.classes, tf.argmax(logits, axis=1)),
            "probabilities": tf.nn.softmax(logits * sharpness),
        }

    return {"serving_default": (classify, {text_input(settings): "the"})}


def export(
    network: Network, vocabulary: Vocabulary, tokens: list, signatures: Signatures, path: str
) -> None:
    """`tokens` names the rows of the network's tables, after the reserved ones."""
    root = tf.Module()
    # TensorFlow doesn't follow Keras 3's layers, so what the graphs use is listed here.
    root.weights = [weight.value for weight in network.trainable_weights]
    root.constants = [weight.value for weight in network.non_trainable_weights]
    root.tables = {name: table.value for name, table in network.tables().items()}
    root.tokens = tf.Variable(tokens, trainable=False)
    if vocabulary.tokens:  # hashed n-grams need none
        root.spellings, root.lookup = vocabulary.spelling_variable, vocabulary.table
    if "generate" in signatures:
        root.generation = signatures["generate"][0].stages  # type: ignore[attr-defined]
    functions = {name: trace(function, row) for name, (function, row) in signatures.items()}
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(root, path, functions, options)
    _write_warm_up(signatures, path)


def trace(function: Callable[..., dict[str, tf.Tensor]], row: dict[str, Any]) -> Any:
    specs = [tf.TensorSpec([None], tf.constant(value).dtype, name) for name, value in row.items()]
    traced = tf.function(lambda *inputs: function(*inputs), autograph=False)
    return traced.get_concrete_function(*specs)


def _write_warm_up(signatures: Signatures, path: str) -> None:
    """Requests that TensorFlow Serving replays before it takes traffic."""
    tf.io.gfile.makedirs(f"{path}/assets.extra")
    with tf.io.TFRecordWriter(f"{path}/assets.extra/tf_serving_warmup_requests") as writer:
        for signature, (_, row) in signatures.items():
            log = prediction_log_pb2.PredictionLog()
            request = log.predict_log.request
            request.model_spec.name, request.model_spec.signature_name = MODEL_NAME, signature
            for name, value in row.items():
                request.inputs[name].CopyFrom(tf.make_tensor_proto([value]))
            writer.write(log.SerializeToString())
