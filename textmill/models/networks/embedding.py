"""What the classifiers that read token ids share."""

import keras
import tensorflow as tf

from textmill.models.grouping import in_length_groups
from textmill.models.network import TokenIds, TrainingData
from textmill.models.networks.classifier import Classifier
from textmill.schemas import features
from textmill.schemas.card import Schedule
from textmill.schemas.settings import Settings
from textmill.text.ngrams import at_least_one
from textmill.text.tokenization import shorten, tokenize
from textmill.text.vocabulary import Vocabulary


class EmbeddingClassifier(Classifier):
    """Embedding, then a subclass's summary of the record, then dense layers."""

    @classmethod
    def features(
        cls, texts: tf.Tensor, settings: Settings, token_ids: TokenIds
    ) -> dict[str, tf.RaggedTensor]:
        return {features.IDS: at_least_one(token_ids(texts))}

    def build_weights(self, data: TrainingData, schedule: Schedule) -> None:
        super().build_weights(data, schedule)
        shape = len(data.vocabulary), self.architecture.embedding
        self.embedding = self.add_table("embedding", shape, 0.05)
        self.hidden, inputs = [], self.build_layers()
        for depth, width in enumerate(self.settings.model.dense):
            self.hidden.append(self.dense(f"dense_{depth}", inputs, width, activation="relu"))
            inputs = width
        self.head = self.dense("head", inputs, self.outputs)

    def build_layers(self) -> int:
        """Make the layers that `summarise` uses, and return the width of a summary."""
        raise NotImplementedError

    def summarise(self, ids: tf.RaggedTensor, training: bool) -> tf.Tensor:
        raise NotImplementedError

    def tables(self) -> dict[str, keras.Variable]:
        return {"embedding": self.embedding}

    def text_logits(self, texts: tf.Tensor, vocabulary: Vocabulary) -> tf.Tensor:
        tokens = shorten(tokenize(texts, self.settings), self.settings)
        ids = at_least_one(vocabulary.encode(tokens))
        return in_length_groups(self.logits, ids, len(self.classes))

    def scores(self, ids: tf.RaggedTensor, training: bool) -> tf.Tensor:
        x = self.dropout(self.summarise(ids, training), training=training)
        for layer in self.hidden:
            x = layer(x)
        return self.head(x)
