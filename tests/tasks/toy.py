"""A task and a tokenizer that textmill doesn't ship: rating path-like texts from 1 to 3."""

import numpy as np
import tensorflow as tf

from textmill.evaluation.comparison import Estimate, compare
from textmill.models.export import Signature
from textmill.schemas.metrics import Metric
from textmill.schemas.task import NetworkSpec, TaskSpec
from textmill.schemas.tokenizer import Tokenizer
from textmill.tasks.task import Task

_ERROR = Metric("error", "Mean error", "{:.2f}", "In stars", "{} stars off", is_cost=True)

RATING = TaskSpec(
    path=f"{__name__}:Rating",
    noun="rater",
    labelled=True,
    networks={"pooling": NetworkSpec("textmill.models.networks.pooling:PoolingClassifier")},
    actions=(),
    example="versions",
    metrics=(_ERROR,),
    summary={"Test": (_ERROR,)},
    gated=(_ERROR,),
    trivial_model="always answering 2",
)

SLASHES = Tokenizer(rules=(("/", " "),), separator="/")


class Rating(Task):
    def signatures(self, network, data, held_out):
        def rate(text):
            probabilities = tf.nn.softmax(network.text_logits(text, data.vocabulary))
            return {"stars": tf.linalg.matvec(probabilities, [*map(float, data.classes)])}

        return {self.signature: Signature(rate, {"text": "a/b"})}

    def estimates(self, outputs, labels):
        return {"error": Estimate.of_mean(np.abs(outputs["stars"] - labels.astype(float)))}

    def sums(self, label, outputs):
        errors, trivial = np.abs(outputs["stars"] - float(label)), abs(float(label) - 2)
        return {
            "error": errors.sum(),
            "trivial": trivial * len(errors),
            "squares": np.square(errors - trivial).sum(),
        }

    def metrics(self, sums):
        records, excess = sums["records"], sums["error"] - sums["trivial"]
        against_trivial = compare(records, excess, sums["squares"], sums["trivial"])
        return {"error": sums["error"] / records}, against_trivial
