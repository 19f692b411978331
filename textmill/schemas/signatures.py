"""The exported model's inputs."""

from typing import Any

from textmill.schemas import limits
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

# A signature and the server give the same words.
REFUSALS = {
    "unequal": "Every input must have the same number of rows.",
    "rows": f"A request may have {limits.REQUEST_ROWS:,} rows at most.",
    "text": f"A text may have {limits.CONTEXT_CHARACTERS:,} characters at most.",
    "characters": f"A request may have {limits.REQUEST_CHARACTERS:,} characters at most.",
    "words": f"The rows times the largest max_words may be {limits.GENERATED_WORDS:,} at most.",
}


def text_input(cleaning: Cleaning, name: str = "text") -> str:
    """A model of morphemes says so in its signatures, so that nobody sends it raw text."""
    return "morphemes" if cleaning.morphemes else name
