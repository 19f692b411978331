"""One step of training, on one device or on several that share each batch's rows."""

import tensorflow as tf

from textmill.models.network import Batch, Network, State
from textmill.models.optimizer import LazyAdam
from textmill.schemas.card import Schedule

_FIRST_SCALE = 2.0**15
_SCALE_GROWTH = 2 ** (1 / 2_000)  # a doubling in this many steps


class Step:
    """Every device has the weights. The first adds up their gradients and updates all copies."""

    def __init__(self, network: Network, schedule: Schedule) -> None:
        self._network = network
        self.weights = [weight.value for weight in network.trainable_weights]
        self._optimizer = LazyAdam(self.weights, schedule.weight_decay, schedule.momentum)
        self._state = [tf.Variable(part) for part in network.fresh_state(schedule.batch_size)]
        # float16 rounds small gradients to zero, so it computes those of a scaled loss.
        self._scaled = network.compute_dtype == "float16"
        self._scale = tf.Variable(_FIRST_SCALE if self._scaled else 1.0)
        self.variables = [*self._state, self._scale, *self._optimizer.variables]

    def __call__(self, batch: Batch, rate: tf.Tensor) -> tf.Tensor:
        """Learn from a batch, and return its `Totals`."""
        strategy, rows = self._network.strategy, tf.shape(batch["targets"])[0]
        devices, scale = strategy.num_replicas_in_sync, self._scale.value()
        factor = scale / tf.cast(tf.maximum(self._network.batch_targets(batch), 1), tf.float32)

        def share(device: tf.distribute.experimental.ValueContext) -> tuple:
            start = rows * device.replica_id_in_sync_group // devices
            count = rows * (device.replica_id_in_sync_group + 1) // devices - start
            # cuDNN refuses an empty batch, so an idle device gets a row that counts for nothing.
            own = slice(start, start + tf.maximum(count, 1))
            return self._network.take_rows(batch, own), [s[own] for s in self._state], count

        shares = strategy.experimental_distribute_values_from_function(share)
        totals, gradients, state = strategy.run(self._on_one_device, (*shares, factor))

        def total(parts: object) -> tf.Tensor:
            with tf.device(self._network.policy.devices[0]):  # or it adds up on the host
                return strategy.reduce("SUM", parts, axis=None)

        for variable, parts in zip(self._state, state, strict=True):
            variable.assign(tf.concat(strategy.experimental_local_results(parts), 0))
        self._update([total(parts) for parts in gradients], rate, scale)
        return total(totals)

    def _on_one_device(
        self, batch: Batch, state: State, rows: tf.Tensor, factor: tf.Tensor
    ) -> tuple[tf.Tensor, list, State]:
        with tf.GradientTape() as tape:
            totals, state = self._network.evaluate(batch, state, training=True)
            totals = tf.stack(totals) * tf.cast(rows > 0, tf.float32)
            loss = totals[0] * factor
        return totals, tape.gradient(loss, self.weights), [part[:rows] for part in state]

    def _update(self, gradients: list, rate: tf.Tensor, scale: tf.Tensor) -> None:
        if not self._scaled:
            return self._optimizer.apply(gradients, rate)
        gradients = [tf.math.scalar_mul(1 / scale, gradient) for gradient in gradients]
        finite = tf.math.is_finite(tf.linalg.global_norm(gradients))
        self._scale.assign(scale * tf.where(finite, _SCALE_GROWTH, 0.5))
        return tf.cond(finite, lambda: self._optimizer.apply(gradients, rate), lambda: None)
