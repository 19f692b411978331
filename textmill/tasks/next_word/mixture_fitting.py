"""Fits the mixture's weights to the validation split, by maximum likelihood."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf
from scipy.optimize import minimize

from textmill.models.network import TrainingData
from textmill.models.networks.language_model import LanguageModel
from textmill.tasks.next_word.histories import Histories, identify
from textmill.tasks.next_word.mixture import Ballots, Mixture
from textmill.text.marks import BOUNDARY, PADDING, UNKNOWN
from textmill.text.ngrams import after_boundary, before_boundary
from textmill.text.tokenization import tokenize

_TOKENS, _TOKENS_AT_ONCE = 5_000, 1_000
_PULL = 0.5  # towards the typical weights, in nats for each unit squared
_MOST_STEPS = 20
_SPELLING = 1e-4  # the chance that an unknown word is a given one


class _Source(NamedTuple):
    """A row for each vote of one kind."""

    tokens: np.ndarray
    hits: np.ndarray
    features: np.ndarray


def fit_mixture(network: LanguageModel, data: TrainingData) -> Mixture:
    mixture, sample = Mixture(data), data.validation.sample(_TOKENS)
    if sample is None or not len(sample.texts):
        return mixture
    tokens = tokenize(tf.constant(sample.texts), network.settings)
    words = tokens.with_values(identify(tokens.values, data.vocabulary)[0])
    inputs, targets = after_boundary(words), before_boundary(words).values.numpy()
    hidden = network.read_all(inputs.with_values(mixture.known(inputs.values)))
    scored = np.arange(len(targets), dtype=np.int32)
    if not network.settings.text.predict_ends:
        scored = scored[(inputs.values.numpy() != BOUNDARY) & (targets != BOUNDARY)]
    if not len(scored):
        return mixture

    histories, known, alone, pieces = Histories.of(inputs), len(data.vocabulary), [], []
    for start in range(0, len(scored), _TOKENS_AT_ONCE):
        positions = scored[start : start + _TOKENS_AT_ONCE]
        probabilities = tf.nn.softmax(network.logits(tf.gather(hidden, positions)))
        wanted = targets[positions]
        own = tf.gather(probabilities, mixture.known(wanted), batch_dims=1).numpy()
        alone.append(own * np.where(wanted < known, 1, _SPELLING))
        ballots = mixture.ballots(histories.at(positions), probabilities)
        pieces.append([s for one in ballots for s in _sources(one, wanted, start, known)])
    sources = [
        _Source(*map(np.concatenate, zip(*one, strict=True))) for one in zip(*pieces, strict=True)
    ]

    typical = np.concatenate([weights.numpy().T.ravel() for weights in mixture.weights])
    fitted = _maximise(typical, np.concatenate(alone).clip(1e-30), sources)
    for weights in mixture.weights:
        size = weights.shape.num_elements()
        weights.assign(fitted[:size].reshape(weights.shape[::-1]).T)
        fitted = fitted[size:]
    return mixture


def _sources(ballots: Ballots, targets: np.ndarray, start: int, known: int) -> list[_Source]:
    words = ballots.words.numpy()
    features = [np.broadcast_to(one, words.shape) for one in [np.float32(1), *ballots.features]]
    sources = []
    for kind in range(words.shape[1]):
        cast = words[:, kind] != PADDING
        rows, chosen = np.nonzero(cast)[0], words[:, kind][cast]
        hits = (chosen == targets[rows]) + _SPELLING * (chosen == UNKNOWN) * (
            targets[rows] >= known
        )
        columns = np.stack([one[:, kind][cast] for one in features], axis=1)
        sources.append(_Source(start + rows, hits, columns))
    return sources


def _maximise(typical: np.ndarray, alone: np.ndarray, sources: list[_Source]) -> np.ndarray:
    """`alone` is the network's own probability of each token."""
    limits = np.cumsum([source.features.shape[1] for source in sources])[:-1]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        own, totals, votes = alone.astype(float), np.ones(len(alone)), []
        for source, some in zip(sources, np.split(weights.astype(np.float32), limits), strict=True):
            votes.append(np.exp(np.minimum(source.features @ some, 20)))
            totals += np.bincount(source.tokens, votes[-1], len(alone))
            own += np.bincount(source.tokens, votes[-1] * source.hits, len(alone))
        slopes = [
            (cast * (1 / totals[tokens] - hits / own[tokens])).astype(np.float32) @ features
            for (tokens, hits, features), cast in zip(sources, votes, strict=True)
        ]
        away = weights - typical
        cost = np.log(totals / own).sum() + _PULL * away @ away
        return cost, np.concatenate(slopes) + 2 * _PULL * away

    return minimize(loss, typical, jac=True, method="L-BFGS-B", options={"maxiter": _MOST_STEPS}).x
