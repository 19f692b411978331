"""Generation with its loop compiled by XLA, which TensorFlow Serving leaves off by default."""

from collections.abc import Callable, Sequence
from typing import Any

from textmill.schemas.card import Cleaning, ModelCard
from textmill.schemas.signatures import GENERATE_DEFAULTS, USUAL_CANDIDATES, text_input


def compiling_pays(card: ModelCard, inputs: dict[str, Sequence]) -> bool:
    """Each new shape costs a compilation, and XLA has no kernel for a bidirectional step."""
    top_k = inputs.get("top_k", [])
    return len(top_k) == 1 and 0 < top_k[0] <= USUAL_CANDIDATES and not card.bidirectional


def compile_generate(saved_model: Any, cleaning: Cleaning) -> Callable[..., dict]:
    """A function with the inputs and outputs of the `generate` signature."""
    import tensorflow as tf

    stages = saved_model.generation
    draw = tf.function(lambda plan: stages.draw(plan), jit_compile=True, autograph=False)

    def generate(prompt: tf.Tensor, *options: tf.Tensor) -> dict[str, tf.Tensor]:
        with tf.device("CPU"):
            return {"text": stages.spell(prompt, *draw(stages.plan(prompt, *options)))}

    specs, _ = stages.plan.concrete_functions[0].structured_input_signature
    traced = tf.function(generate, autograph=False).get_concrete_function(*specs)
    order = [text_input(cleaning, "prompt"), *GENERATE_DEFAULTS]
    return lambda **inputs: traced(*(inputs[name] for name in order))
