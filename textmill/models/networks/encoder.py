"""The default classifier, with a frozen sentence encoder's vector beside the n-grams."""

import numpy as np
import tensorflow as tf
from scipy.sparse import csr_array, hstack

from textmill.models.dataset import Block
from textmill.models.network import TrainingData
from textmill.models.networks.ngrams import NgramClassifier
from textmill.schemas import features
from textmill.schemas.card import Schedule
from textmill.text.encoder_files import find_encoder
from textmill.text.tokenization import clean
from textmill.text.vocabulary import Vocabulary

_WEIGHT = 2.0  # the length of the encoder's vector, beside 1 for the n-grams


class EncoderClassifier(NgramClassifier):
    block_ids = 12_000_000  # the vectors take twice as much room again
    raw_features = (*NgramClassifier.raw_features, features.TEXT)
    libraries = ("tensorflow_text",)

    def build_weights(self, data: TrainingData, schedule: Schedule) -> None:
        from textmill.models.sentence_encoder import SentenceEncoder  # Transform can do without

        super().build_weights(data, schedule)
        files = find_encoder(self.settings.model.encoder or "")
        self._fingerprint, self._encodings = files.fingerprint(), data.encodings
        self.encoder = SentenceEncoder(files)
        self.head = self.add_weight((self.encoder.width, self.outputs), "zeros", name="head")

    def modules(self) -> dict[str, tf.Module]:
        return {"encoder": self.encoder}

    def matrix(self, block: Block) -> csr_array:
        texts = clean(tf.constant(block.texts), self.settings).numpy()
        vectors = self._encodings.of(
            texts, self._fingerprint, lambda new: self.encoder.encode(tf.constant(new)).numpy()
        )
        return hstack([super().matrix(block), csr_array(_WEIGHT * vectors)], "csr")

    def take_solution(self, weights: np.ndarray, bias: np.ndarray) -> None:
        super().take_solution(weights[: self.ngram_rows], bias)
        self.head.assign(_WEIGHT * weights[self.ngram_rows :])

    def text_logits(self, texts: tf.Tensor, vocabulary: Vocabulary) -> tf.Tensor:
        scores = self.encoder.encode(clean(texts, self.settings)) @ self.head.value
        return super().text_logits(texts, vocabulary) + self.as_logits(scores)
