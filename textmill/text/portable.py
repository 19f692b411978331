"""A model's way with text as plain data, which the export's loaders apply."""

import json
from typing import Any

import tensorflow as tf

from textmill.schemas.settings import Settings
from textmill.text.tokenization import cleaning_rules


class PortableText(tf.Module):
    """Saved with the model, so that an export by a later release still has the rules of its day."""

    def __init__(self, settings: Settings, **more: Any) -> None:
        tokenizer = settings.tokenizer
        rules = {
            "cleaning": cleaning_rules(settings),
            "lowercase": settings.lowercase,
            "replace": settings.text.replace,
            "rules": tokenizer.rules,
            "chunk_rules": tokenizer.chunk_rules,
            "by_character": tokenizer.by_character,
        }
        self.json = tf.Variable(json.dumps(rules | more), trainable=False)


def read_text(saved: tf.Module) -> dict[str, Any]:
    return json.loads(saved.portable_text.json.numpy())
