"""A frozen BERT, from raw text to one unit vector. keras-hub's takes no SentencePiece model."""

from collections.abc import Callable

import numpy as np
import tensorflow as tf
import tensorflow_text
from safetensors.numpy import load_file

from textmill.models.grouping import in_length_groups
from textmill.text import ragged
from textmill.text.encoder_files import SENTENCE_PIECES, WEIGHTS, EncoderFiles

_GROUP_TOKENS = 1_024  # so few stay in the cache, and are all of nearly one length
_LONGEST_TOKEN = 16  # characters on average, past which a text need not be tokenized
_WORDS = "embeddings.word_embeddings.weight"


class _WordPieces(tf.Module):
    def __init__(self, files: EncoderFiles) -> None:
        pieces = files.word_pieces()
        self.first, self.last = pieces.index("[CLS]"), pieces.index("[SEP]")
        self._lowercase = files.lowercase
        self.tokenizer = tensorflow_text.FastBertTokenizer([piece for piece in pieces if piece])

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        texts = tf.strings.regex_replace(texts, r"[^\P{C}\t\n\r]|\x{fffd}", "")
        if self._lowercase:  # the tokenizer's own option folds `ß` to `ss`, which BERT's does not
            texts = tensorflow_text.normalize_utf8(tf.strings.lower(texts, "utf-8"), "NFD")
            texts = tf.strings.regex_replace(texts, r"\p{Mn}", "")
        return tf.cast(self.tokenizer.tokenize(texts), tf.int32)


class _SentencePieces(tf.Module):
    """XLM-R numbers its four special tokens in its own way, and the rest one higher."""

    first, last, _unknown = 0, 2, 3

    def __init__(self, files: EncoderFiles) -> None:
        model = (files.folder / SENTENCE_PIECES).read_bytes()
        self.tokenizer = tensorflow_text.SentencepieceTokenizer(model)

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        ids = self.tokenizer.tokenize(texts)
        return ids.with_values(tf.where(ids.values == 0, self._unknown, ids.values + 1))


def _gelu(x: tf.Tensor) -> tf.Tensor:
    """TensorFlow fuses this form with the product before it, and not that of `tf.nn.gelu`."""
    return 0.5 * x * (1 + tf.math.erf(x / 2**0.5))


class SentenceEncoder(tf.Module):
    def __init__(self, files: EncoderFiles) -> None:
        config = files.model
        self.width, self._heads = config["hidden_size"], config["num_attention_heads"]
        self._depth, self._epsilon = config["num_hidden_layers"], config["layer_norm_eps"]
        self._most_tokens, self._takes_the_mean = files.most_tokens, files.takes_the_mean
        has_sentence_pieces = (files.folder / SENTENCE_PIECES).exists()
        self.pieces = (_SentencePieces if has_sentence_pieces else _WordPieces)(files)
        self.stored = {}
        for name, values in load_file(files.folder / WEIGHTS).items():
            if (name := name.removeprefix("bert.")).startswith(("embeddings.", "encoder.")):
                # The words are most of the model, and lose nothing that matters in half the bits.
                values = values.astype(np.float16 if name == _WORDS else np.float32)
                is_kernel = values.ndim == 2 and name.startswith("encoder.")
                self.stored[name] = tf.Variable(values.T if is_kernel else values, trainable=False)
        signature = [tf.TensorSpec([None], tf.string)]
        self.encode: Callable = tf.function(self._encode, signature, autograph=False)

    def _encode(self, texts: tf.Tensor) -> tf.Tensor:
        texts = tf.strings.substr(texts, 0, _LONGEST_TOKEN * self._most_tokens, unit="UTF8_CHAR")
        ids = self.pieces(texts).with_row_splits_dtype(tf.int64)
        limits = tf.minimum(ids.row_limits(), ids.row_starts() + self._most_tokens - 2)
        ids = ragged.spans(ids.values, ids.row_starts(), limits)
        first, last = (ragged.column(ids, mark) for mark in (self.pieces.first, self.pieces.last))
        ids = ragged.join(ragged.join(first, ids), last)
        vectors = in_length_groups(self._pooled, ids, self.width, _GROUP_TOKENS)
        return tf.math.l2_normalize(vectors, axis=1)

    def _pooled(self, rows: tf.RaggedTensor) -> tf.Tensor:
        ids, mask = rows.to_tensor(), tf.sequence_mask(rows.row_lengths(), dtype=tf.float32)
        shape = [tf.shape(ids)[0], tf.shape(ids)[1], self.width]
        hidden = tf.cast(tf.gather(tf.convert_to_tensor(self.stored[_WORDS]), ids), tf.float32)
        hidden += self.stored["embeddings.position_embeddings.weight"][: shape[1]]
        hidden += self.stored["embeddings.token_type_embeddings.weight"][0]
        hidden = self._norm("embeddings", tf.reshape(hidden, [-1, self.width]))  # [tokens, width]
        for depth in range(self._depth):
            name = f"encoder.layer.{depth}"
            mixed = self._attend(f"{name}.attention.self", hidden, mask)
            hidden += self._dense(f"{name}.attention.output.dense", mixed)
            hidden = self._norm(f"{name}.attention.output", hidden)
            wide = _gelu(self._dense(f"{name}.intermediate.dense", hidden))
            hidden = self._norm(
                f"{name}.output", hidden + self._dense(f"{name}.output.dense", wide)
            )
        hidden = tf.reshape(hidden, shape)
        return tf.reduce_sum(hidden * mask[..., None], 1) if self._takes_the_mean else hidden[:, 0]

    def _attend(self, name: str, hidden: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        size = self.width // self._heads
        shape = [tf.shape(mask)[0], tf.shape(mask)[1], self._heads, size]
        queries, keys, values = (  # [texts, heads, tokens, size]
            tf.transpose(tf.reshape(self._dense(f"{name}.{part}", hidden), shape), [0, 2, 1, 3])
            for part in ("query", "key", "value")
        )
        scores = tf.matmul(queries, keys, transpose_b=True) * size**-0.5
        mixed = tf.nn.softmax(scores + (mask[:, None, None] - 1) * 1e9) @ values
        return tf.reshape(tf.transpose(mixed, [0, 2, 1, 3]), [-1, self.width])

    def _dense(self, name: str, inputs: tf.Tensor) -> tf.Tensor:
        return tf.nn.bias_add(inputs @ self.stored[f"{name}.weight"], self.stored[f"{name}.bias"])

    def _norm(self, name: str, hidden: tf.Tensor) -> tf.Tensor:
        mean, variance = tf.nn.moments(hidden, [1], keepdims=True)
        scale, shift = (self.stored[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return (hidden - mean) * tf.math.rsqrt(variance + self._epsilon) * scale + shift
