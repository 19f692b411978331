"""Transform traces its function a dozen times, and an export has a graph for each signature."""

from collections.abc import Callable
from functools import lru_cache, wraps

import tensorflow as tf

from textmill.schemas.settings import Settings

TextFunction = Callable[[tf.Tensor, Settings], tf.RaggedTensor]


def traced_once(function: TextFunction) -> TextFunction:
    """All callers with the same task and text settings share one graph of `function`."""

    @lru_cache
    def graph(settings_json: str) -> Callable[[tf.Tensor], tf.RaggedTensor]:
        settings = Settings.model_validate_json(settings_json)
        with tf.init_scope():
            traced = tf.function(lambda text: function(text, settings), autograph=False)
            return traced.get_concrete_function(tf.TensorSpec([None], tf.string))

    @wraps(function)
    def call(text: tf.Tensor, settings: Settings) -> tf.RaggedTensor:
        return graph(settings.model_dump_json(include={"task", "text"}))(text)

    return call
