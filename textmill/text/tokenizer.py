"""Text to tokens, in TensorFlow ops. Transform and the exported model both trace this code."""

from collections.abc import Callable

import tensorflow as tf

from textmill.schemas.settings import Settings
from textmill.text import ragged
from textmill.text.marks import ANY_MARK, CONTROL_SPACE, GAP, GLUE, LETTER, MASKED, SPACE, UNSPACED
from textmill.text.secrets import SECRET
from textmill.text.tracing import traced_once

_replace = tf.strings.regex_replace

_KERAS_FILTER = r'[!"#$%&()*+,\-./:;<=>?@\[\\\]^_`{|}~\t\n]'
_WORD = rf"{LETTER}+(?:['’_-]{LETTER}+|[.,:]\d{LETTER}*)*"
_ALONE = rf"[{UNSPACED}]\p{{M}}*|[\n{MASKED}]"
_ODD_SPACE = rf"[^\P{{Z}} ]|[{CONTROL_SPACE}]"  # leaving plain ones alone saves a match a word
_FLAG = r"[\x{1F1E6}-\x{1F1FF}]{2}"
_EMOJI_PART = r"[\p{M}\x{1F3FB}-\x{1F3FF}]|\x{200D}\p{So}"
_SYMBOL = rf"{_FLAG}|[^ {GAP}](?:{_EMOJI_PART})*"


def _split_on_spaces(text: tf.Tensor) -> tf.RaggedTensor:
    places, pieces, shape = tf.raw_ops.StringSplit(input=text, delimiter=" ", skip_empty=True)
    return ragged.cut(
        pieces, tf.searchsorted(places[:, 0], tf.range(shape[0] + 1), "left", tf.int64)
    )


def _words(text: tf.Tensor) -> tf.RaggedTensor:
    """Words and single symbols. Symbols carry their spacing, so the text can be rebuilt."""
    text = _replace(text, rf"[{SPACE}]{{2,}}|{_ODD_SPACE}", " ")
    text = _replace(text, r" ?\n ?", "\n")
    # Where spaces are not the rule, one is a token.
    text = _replace(text, f"([{UNSPACED}]) ", rf"\1{GAP}")
    text = _replace(text, f" ([{UNSPACED}])", rf"{GAP}\1")
    # Text repeats itself, so cutting each distinct chunk once saves most of the work.
    chunks = _split_on_spaces(_replace(text, r"\n", " \n "))
    distinct, positions = tf.unique(chunks.flat_values)
    return ragged.merge(chunks, tf.gather(_cut(distinct), positions))


def _cut(chunks: tf.Tensor) -> tf.RaggedTensor:
    """No pattern here has a group, since RE2 is several times slower with one."""
    unglued = f"{_WORD}|{_ALONE}|{GAP}"
    pieces = _split_on_spaces(_replace(chunks, f"{unglued}|{_SYMBOL}", r"\0 "))
    is_symbol = ~tf.strings.regex_full_match(pieces.values, unglued)
    chunk = tf.pad(pieces.value_rowids(), [[1, 1]], constant_values=-1)
    touches = chunk[1:] == chunk[:-1]
    left, right = (tf.where(is_symbol & side, GLUE, "") for side in (touches[:-1], touches[1:]))
    return pieces.with_values(tf.strings.join([left, pieces.values, right]))


def _characters(text: tf.Tensor) -> tf.RaggedTensor:
    return tf.strings.unicode_split(text, "UTF-8")


def _whitespace(text: tf.Tensor) -> tf.RaggedTensor:
    return _split_on_spaces(_replace(_replace(text, rf"[\n{MASKED}]", r" \0 "), _ODD_SPACE, " "))


def _keras(text: tf.Tensor) -> tf.RaggedTensor:
    return _split_on_spaces(_replace(_replace(text, _KERAS_FILTER, " "), MASKED, r" \0 "))


SPLITTERS: dict[str, Callable[[tf.Tensor], tf.RaggedTensor]] = {
    "word": _words,
    "character": _characters,
    "whitespace": _whitespace,
    "keras": _keras,
}


def clean(text: tf.Tensor, settings: Settings) -> tf.Tensor:
    text = _replace(_replace(text, ANY_MARK, " "), r"\r\n?", "\n")
    if settings.text.mask_secrets:
        text = _replace(text, SECRET, MASKED)
    if settings.lowercase:
        text = tf.strings.lower(text, encoding="utf-8")
    for pattern, replacement in settings.text.replace:
        text = _replace(text, pattern, replacement)
    return text


@traced_once
def tokenize(text: tf.Tensor, settings: Settings) -> tf.RaggedTensor:
    """[texts] to [texts, (tokens)]."""
    return SPLITTERS[settings.text.tokenizer](clean(text, settings))


def shorten(tokens: tf.RaggedTensor, settings: Settings) -> tf.RaggedTensor:
    """Apply `text.max_tokens`, where the user set it."""
    most = settings.text.max_tokens
    if most is None:
        return tokens
    starts, limits = tokens.row_starts(), tokens.row_limits()
    if settings.text.keep == "first":
        return ragged.spans(tokens.values, starts, tf.minimum(limits, starts + most))
    return ragged.spans(tokens.values, tf.maximum(starts, limits - most), limits)
