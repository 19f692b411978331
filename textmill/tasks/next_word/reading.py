"""Runs the network over a history's last tokens, going on from where the last key left it."""

import numpy as np
import tensorflow as tf

from textmill.models.network import State
from textmill.models.networks.language_model import LanguageModel
from textmill.text.marks import BOUNDARY, PADDING

_FEWEST, _MOST = 16, 40  # tokens, where the text has so many. The mixture looks further back
_PLACES = np.arange(_MOST, dtype=np.int32)


class Reader:
    """Its memory is one vector: the ids that were read, the prediction after them, the state."""

    def __init__(self, network: LanguageModel) -> None:
        self._network = network
        self._sizes = [_MOST, network.bias.shape[0], *(s.shape[1] for s in network.fresh_state(1))]
        self.memory_size = sum(self._sizes)

    def __call__(self, ids: tf.Tensor, memory: tf.Tensor) -> tuple[tf.Tensor, State, tf.Tensor]:
        """The probabilities, [1, vocabulary]; the state; and the memory for the next call."""
        wanted = self._to_read(ids[-_MOST:])
        read, probabilities, *state = tf.split(memory[None], self._sizes, axis=1)
        read = tf.cast(read[0], tf.int32)
        goes_on = tf.reduce_all((read == wanted) | (read == PADDING))
        done = tf.where(goes_on, tf.reduce_sum(tf.minimum(read, 1)), 0)
        count = tf.reduce_sum(tf.minimum(wanted, 1))

        def read_on() -> tuple[tf.Tensor, State]:
            _, (hidden, after) = tf.while_loop(
                lambda place, _: place < count,
                lambda place, now: (
                    place + 1,
                    self._network.step(tf.gather(wanted, [place]), now[1]),
                ),
                (done, (state[-1] * 0, [tf.where(done > 0, part, 0.0) for part in state])),
            )
            return tf.nn.softmax(self._network.logits(hidden)), after

        probabilities, state = tf.cond(done < count, read_on, lambda: (probabilities, state))
        parts = [tf.cast(wanted[None], tf.float32), probabilities, *state]
        return probabilities, state, tf.concat(parts, axis=1)[0]

    def _to_read(self, ids: tf.Tensor) -> tf.Tensor:
        """A boundary and what follows it, padded behind.

        It takes the place of the record's start, or else of the commonest token far enough back.
        That stays the same token for many keys, so the text alone decides and little is read twice.
        """
        ranks = tf.where(ids >= BOUNDARY, ids, 2**30)
        ranks = tf.where((_PLACES < _MOST - _FEWEST) | (ids == BOUNDARY), ranks, 2**30 + 1)
        start = tf.argmin(ranks, output_type=tf.int32)
        wanted = tf.gather(tf.pad(ids, [[0, _MOST]]), start + _PLACES)
        return tf.where(_PLACES == 0, BOUNDARY, wanted)
