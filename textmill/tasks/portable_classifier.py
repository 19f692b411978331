"""The default classifier as the portable export holds it."""

import math
from collections.abc import Callable

import numpy as np
import tensorflow as tf

from textmill.models.export import concrete
from textmill.models.lite import Lite
from textmill.models.networks.classifier import Classifier
from textmill.models.networks.ngrams import linear_scores
from textmill.schemas.limits import EXPORT_TOKENS
from textmill.text import ngrams
from textmill.text.marks import RESERVED, UNKNOWN
from textmill.text.portable import PortableText, read_text

_STRIP = (r"^[\s\v]+|[\s\v]+$", "")  # as `tf.strings.strip` does
_INPUTS = [
    tf.TensorSpec([EXPORT_TOKENS, ngrams.WORD_BYTES // 4], tf.int32, "words"),
    tf.TensorSpec([ngrams.OPENING_CHARACTERS], tf.int32, "characters"),
    tf.TensorSpec([2], tf.int32, "lengths"),
]


def portable_modules(
    network: Classifier, decide: Callable[[tf.Tensor], dict[str, tf.Tensor]]
) -> dict[str, tf.Module]:
    """For the SavedModel. `decide` takes logits, and gives `probabilities` and `chosen`."""
    settings, linear = network.settings, tf.Module()
    if settings.export_obstacle:
        return {}
    linear.coefficients, linear.bias = network.coefficients.value, network.bias.value
    linear.squares = network.squares.value
    scores = tf.TensorSpec([1, network.outputs])
    linear.decide = concrete(lambda found: decide(network.as_logits(found)), scores)
    text = PortableText(
        settings,
        opening=[_STRIP, *ngrams.OPENING_RULES],
        max_tokens=settings.text.max_tokens,
        keep=settings.text.keep,
        labels=list(network.classes),
    )
    return {"linear": linear, "portable_text": text}


def lite_classifier(saved: tf.Module) -> Lite:
    linear = saved.linear
    buckets = np.pad(saved.tokens.numpy().astype(np.int32), (RESERVED, 0), constant_values=-1)
    # Each row has a scale of its own, a power of two. The converter would give the table one.
    weights, squares, bias = (v.numpy() for v in (linear.coefficients, linear.squares, linear.bias))
    peaks = np.abs(weights).max(axis=1, keepdims=True).clip(1e-12)
    exponents = np.ceil(np.log2(peaks / 127))
    levels, exponents = (
        one.astype(np.int8) for one in (np.round(weights / 2**exponents), exponents)
    )

    def classify(words: tf.Tensor, characters: tf.Tensor, lengths: tf.Tensor) -> dict:
        words, characters = words[: lengths[0]], characters[: ngrams.opening_length(lengths[1])]
        found = [ngrams.word_buckets(_one_text(words))]
        if buckets[-1] >= ngrams.WORD_BUCKETS:
            found += ngrams.opening_buckets(_one_text(tf.cast(characters, tf.int64)))
        rows = _look_up(tf.cast(tf.concat(found, 0), tf.int32), buckets)
        values, powers = (tf.cast(tf.gather(one, rows), tf.float32) for one in (levels, exponents))
        values *= tf.exp(powers * math.log(2))
        total, square = (tf.reduce_sum(one, 0, True) for one in (values, tf.gather(squares, rows)))
        answer = linear.decide(linear_scores(total, square, bias))
        return {
            "probabilities": answer["probabilities"][0],
            "chosen": tf.cast(answer["chosen"][0], tf.int32),
        }

    return Lite(classify, _INPUTS, read_text(saved))


def _one_text(values: tf.Tensor) -> ngrams.Items:
    return ngrams.Items(values, tf.zeros(tf.shape(values)[:1], tf.int64))


def _look_up(wanted: tf.Tensor, ordered: np.ndarray) -> tf.Tensor:
    """By halves, since LiteRT has no op that searches."""
    places, table, size = wanted * 0, tf.constant(ordered), len(ordered)
    while size > 1:
        middle = places + size // 2
        places = tf.where(tf.gather(table, middle) <= wanted, middle, places)
        size -= size // 2
    return tf.where(tf.gather(table, places) == wanted, places, UNKNOWN)
