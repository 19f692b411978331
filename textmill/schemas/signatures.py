"""The exported model's inputs."""

from typing import Any

from textmill.schemas.card import Cleaning

MODEL_NAME = "textmill"

# In the order of the `generate` signature's inputs, after the prompt.
GENERATE_DEFAULTS: dict[str, Any] = {
    "max_words": 100,
    "stop_at_end": True,
    "temperature": 0.8,
    "top_k": 50,
    "top_p": 0.95,
    "seed": 0,
}

# Any `top_k` up to this runs the same loop, so XLA compiles it once.
USUAL_CANDIDATES = 64

COMPLETION_CHARACTERS = 1_200  # that `complete` reads before the cursor


def text_input(cleaning: Cleaning, name: str = "text") -> str:
    """A model of morphemes says so in its signatures, so that nobody sends it raw text."""
    return "morphemes" if cleaning.morphemes else name
