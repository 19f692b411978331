"""Counts and hides secrets in the corpus's text, with the tokenizer's own pattern and engine."""

from collections.abc import Iterable, Sequence

import tensorflow as tf

from textmill.schemas.settings import Settings
from textmill.text.batching import batches
from textmill.text.marks import MASKED
from textmill.text.redaction import HIDDEN
from textmill.text.tokenization import clean

_ONLY_MASKING = Settings()
_QUOTED_CHARACTERS = 400


def _masked(texts: Sequence[str]) -> list[bytes]:
    encoded = tf.constant([text.encode(errors="replace") for text in texts], tf.string)
    return clean(encoded, _ONLY_MASKING).numpy().tolist()


def count_secrets(texts: Iterable[str]) -> int:
    # No secret spans a line break, and one long string is quicker than many short ones.
    return sum(_masked(["\n".join(batch)])[0].count(MASKED.encode()) for batch in batches(texts))


def redact(texts: Sequence[str]) -> list[str]:
    """Give it whole texts: half of a secret is no longer known for one."""
    return [text.decode().replace(MASKED, HIDDEN) for text in _masked(texts)]


def excerpt(masked: str) -> str:
    return masked if len(masked) <= _QUOTED_CHARACTERS else f"{masked[:_QUOTED_CHARACTERS]}…"
