"""Counts and hides secrets in the corpus's text."""

from collections.abc import Iterable, Sequence

import tensorflow as tf

from textmill.schemas.settings import Settings
from textmill.text.batching import batches
from textmill.text.marks import MASKED
from textmill.text.redaction import hide
from textmill.text.tokenization import clean

_ONLY_MASKING = Settings()
_QUOTED_CHARACTERS = 400


def count_secrets(texts: Iterable[str]) -> int:
    # No secret spans a blank line, and one long string is quicker than many short ones.
    joined = ("\n\n".join(batch).encode(errors="replace") for batch in batches(texts))
    masked = (clean(tf.constant(text), _ONLY_MASKING).numpy() for text in joined)
    return sum(text.count(MASKED.encode()) for text in masked)


def redact(texts: Sequence[str]) -> list[str]:
    return [hide(text) for text in texts]


def excerpt(masked: str) -> str:
    return masked if len(masked) <= _QUOTED_CHARACTERS else f"{masked[:_QUOTED_CHARACTERS]}…"
