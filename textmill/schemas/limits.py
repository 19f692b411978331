"""Stated limits. Input past one is refused at once."""

VOCABULARY_SIZE = 1_000_000
CLASSES = 1_000
