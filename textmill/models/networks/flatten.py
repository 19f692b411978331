"""A classifier on the word vectors side by side, padded in front."""

import tensorflow as tf

from textmill.models.networks.embedding import EmbeddingClassifier
from textmill.text.ngrams import windows_ending_at


class FlattenClassifier(EmbeddingClassifier):
    def build_layers(self) -> int:
        self.length = self.settings.text.max_tokens or 0
        return self.length * self.architecture.embedding

    def summarise(self, ids: tf.RaggedTensor, training: bool) -> tf.Tensor:
        padded = windows_ending_at(ids, ids.row_limits() - 1, self.length)
        vectors = self.rows(self.embedding, padded, training)
        return tf.reshape(vectors, [-1, self.length * self.architecture.embedding])
