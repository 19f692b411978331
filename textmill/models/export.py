"""Writes the self-contained SavedModel: raw text in, stock CPU ops only."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

from textmill.models.network import Network, TrainingData
from textmill.schemas.signatures import MODEL_NAME


class Signature(NamedTuple):
    function: Callable[..., dict[str, tf.Tensor]]
    example: dict[str, Any]
    """One row of input, by name. It gives the types, and the warm-up request."""
    modules: Mapping[str, tf.Module] = {}
    """What is saved beside it, as attributes of the loaded model."""


Signatures = dict[str, Signature]


def as_module(network: Network, data: TrainingData, signatures: Signatures) -> tf.Module:
    """With the attributes that the loaded model has."""
    root, vocabulary = tf.Module(), data.vocabulary
    # TensorFlow doesn't follow Keras 3's layers, so what the graphs use is listed here.
    root.weights = [weight.value for weight in network.named_weights().values()]
    root.constants = [weight.value for weight in network.non_trainable_weights]
    root.tables = {name: table.value for name, table in network.tables().items()}
    root.tokens = tf.Variable(data.tokens, trainable=False)
    if vocabulary.tokens:  # hashed n-grams need none
        root.spellings, root.lookup = vocabulary.spelling_variable, vocabulary.table
    for modules in (network.modules(), *(signature.modules for signature in signatures.values())):
        for name, module in modules.items():
            setattr(root, name, module)
    return root


def export(network: Network, data: TrainingData, signatures: Signatures, path: str) -> None:
    root = as_module(network, data, signatures)
    functions = {name: trace(signature) for name, signature in signatures.items()}
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(root, path, functions, options)
    _write_warm_up(signatures, path)


def concrete(function: Callable, *specs: object) -> Any:
    """Saving would trace a plain `tf.function` again, and the model would hold it twice."""
    return tf.function(function, autograph=False).get_concrete_function(*specs)


def trace(signature: Signature) -> Any:
    function, row, _ = signature
    specs = [tf.TensorSpec([None], tf.constant(value).dtype, name) for name, value in row.items()]
    return concrete(lambda *inputs: function(*inputs), *specs)


def _write_warm_up(signatures: Signatures, path: str) -> None:
    """Requests that TensorFlow Serving replays before it takes traffic."""
    tf.io.gfile.makedirs(f"{path}/assets.extra")
    with tf.io.TFRecordWriter(f"{path}/assets.extra/tf_serving_warmup_requests") as writer:
        for signature, (_, row, _) in signatures.items():
            log = prediction_log_pb2.PredictionLog()
            request = log.predict_log.request
            request.model_spec.name, request.model_spec.signature_name = MODEL_NAME, signature
            for name, value in row.items():
                request.inputs[name].CopyFrom(tf.make_tensor_proto([value]))
            writer.write(log.SerializeToString())
