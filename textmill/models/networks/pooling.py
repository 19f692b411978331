"""A classifier on the mean of the word vectors."""

import tensorflow as tf

from textmill.models.networks.embedding import EmbeddingClassifier


class PoolingClassifier(EmbeddingClassifier):
    def build_layers(self) -> int:
        return self.architecture.embedding

    def summarise(self, ids: tf.RaggedTensor, training: bool) -> tf.Tensor:
        vectors = tf.cast(self.rows(self.embedding, ids.values, training), tf.float32)
        return tf.math.unsorted_segment_mean(vectors, ids.value_rowids(), ids.nrows())
