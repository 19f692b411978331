"""Text to tokens, in TensorFlow ops. Transform and the exported model both trace this code."""

from collections.abc import Iterable

import tensorflow as tf

from textmill.schemas.settings import Settings
from textmill.schemas.tokenizer import Rule, Tokenizer
from textmill.text import ragged
from textmill.text.marks import ANY_MARK
from textmill.text.normalization import NormalizingTokenizer
from textmill.text.secrets import MASKING
from textmill.text.tracing import traced_once

_replace = tf.strings.regex_replace


def apply(rules: Iterable[Rule], text: tf.Tensor) -> tf.Tensor:
    for pattern, replacement in rules:
        text = _replace(text, pattern, replacement)
    return text


def split_on_spaces(text: tf.Tensor) -> tf.RaggedTensor:
    places, pieces, shape = tf.raw_ops.StringSplit(input=text, delimiter=" ", skip_empty=True)
    return ragged.of_positions(pieces, places[:, 0], tf.range(shape[0] + 1))


def split(cleaned: tf.Tensor, tokenizer: Tokenizer) -> tf.RaggedTensor:
    text = apply(tokenizer.rules, cleaned)
    if tokenizer.by_character:
        return tf.strings.unicode_split(text, "UTF-8")
    chunks = split_on_spaces(text)
    if not tokenizer.chunk_rules:
        return chunks
    distinct, positions = tf.unique(chunks.values)
    pieces = split_on_spaces(apply(tokenizer.chunk_rules, distinct))
    return ragged.merge(chunks, tf.gather(pieces, positions))


def cleaning_rules(settings: Settings) -> list[Rule]:
    """All that is done to a text before lower-casing."""
    tokenizer, rules = settings.tokenizer, [(ANY_MARK, " "), (r"\r\n?", "\n")]
    if isinstance(tokenizer, NormalizingTokenizer):
        rules += tokenizer.normalization + (tokenizer.lowercasing if settings.lowercase else ())
    if settings.text.mask_secrets:
        rules += [rule for rule in MASKING if rule not in rules]
    return rules


def clean(text: tf.Tensor, settings: Settings) -> tf.Tensor:
    text = apply(cleaning_rules(settings), text)
    if settings.lowercase:
        text = tf.strings.lower(text, encoding="utf-8")
    return apply(settings.text.replace, text)


@traced_once
def tokenize(text: tf.Tensor, settings: Settings) -> tf.RaggedTensor:
    """[texts] to [texts, (tokens)]."""
    return split(clean(text, settings), settings.tokenizer)


def shorten(tokens: tf.RaggedTensor, settings: Settings) -> tf.RaggedTensor:
    """Apply `text.max_tokens`, where the user set it."""
    most = settings.text.max_tokens
    if most is None:
        return tokens
    starts, limits = tokens.row_starts(), tokens.row_limits()
    if settings.text.keep == "first":
        return ragged.spans(tokens.values, starts, tf.minimum(limits, starts + most))
    return ragged.spans(tokens.values, tf.maximum(starts, limits - most), limits)
