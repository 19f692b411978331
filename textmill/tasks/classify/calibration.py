"""Makes a classifier's probabilities match how often it is right, by temperature scaling."""

import numpy as np
import tensorflow as tf
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from textmill.models.dataset import Block
from textmill.models.networks.classifier import Classifier
from textmill.schemas.card import Schedule


def fit_inverse_temperature(logits: np.ndarray, answers: np.ndarray) -> float:
    """The factor on the logits that makes the answers likeliest."""
    records, classes = logits.shape
    # As in Platt's method, a few records that are all right must not yield certainty.
    doubt = 1 / (records + 2)

    def loss(log_factor: float) -> float:
        scores = log_softmax(logits * np.exp(log_factor), axis=1)
        right = scores[np.arange(records), answers]
        wrong = (scores.sum(axis=1) - right) / (classes - 1)
        return -float(np.mean((1 - doubt) * right + doubt * wrong))

    return float(np.exp(minimize_scalar(loss, bounds=(-6, 6), method="bounded").x))


def calibrate(network: Classifier, validation: Block, schedule: Schedule) -> float:
    batches = list(network.batches(validation, schedule, np.random.default_rng(0)))
    predict = tf.function(network.batch_logits, reduce_retracing=True, autograph=False)
    logits = np.concatenate([predict(batch) for batch in batches])
    return fit_inverse_temperature(logits, np.concatenate([batch["targets"] for batch in batches]))
