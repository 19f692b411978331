"""Counts and hides secrets in the corpus's text, with the tokenizer's own pattern and engine."""

from collections.abc import Iterable, Sequence

import tensorflow as tf

from textmill.schemas.settings import Settings
from textmill.serving.model import batches
from textmill.text.marks import ATTACHED, MASKED
from textmill.text.redaction import HIDDEN
from textmill.text.tokenizer import clean

_ONLY_MASKING = Settings()


def _masked(texts: Sequence[str]) -> list[bytes]:
    encoded = tf.constant([text.encode(errors="replace") for text in texts], tf.string)
    return clean(encoded, _ONLY_MASKING).numpy().tolist()


def count_secrets(texts: Iterable[str]) -> int:
    # No secret spans a line break, and one long string is quicker than many short ones.
    return sum(_masked(["\n".join(batch)])[0].count(MASKED.encode()) for batch in batches(texts))


def as_written(text: str) -> str:
    """Join the morphemes that ExampleGen took apart."""
    return text.replace(f" {ATTACHED}", "")


def redact(texts: Sequence[str]) -> list[str]:
    """Give it whole texts: half of a secret is no longer known for one."""
    return [text.decode().replace(MASKED, HIDDEN) for text in _masked(texts)]
