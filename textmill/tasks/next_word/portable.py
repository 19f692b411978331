"""The search as the portable export holds it, and what its loaders must know of the text."""

import tensorflow as tf

from textmill.models.lite import Lite
from textmill.schemas.settings import Settings
from textmill.schemas.signatures import COMPLETION_CHARACTERS
from textmill.tasks.next_word.never import Never
from textmill.text import cursor
from textmill.text.portable import PortableText, read_text
from textmill.text.words import OFFERABLE

_PATTERNS = ("CLOSED", "SPACED", "TYPED", "REST", "OPENS", "LINE_END", "INSIDE_A_CHARACTER")


def portable_text(settings: Settings, never: Never) -> PortableText:
    patterns = {name.lower(): getattr(cursor, name) for name in _PATTERNS}
    return PortableText(
        settings,
        window=COMPLETION_CHARACTERS,
        nearby=cursor.NEARBY,
        patterns=patterns | {"offerable": OFFERABLE},
        never=never.portable(),
    )


def lite_search(saved: tf.Module) -> Lite:
    search = saved.completion.search
    (key, memory), _ = search.structured_input_signature

    def complete(*inputs: tf.Tensor) -> dict[str, tf.Tensor]:
        *numbers, flags, memory = inputs
        found, memory = search(type(key)(*numbers, *tf.unstack(flags > 0)), memory)
        return found._asdict() | {"replaces": tf.cast(found.replaces, tf.int32), "memory": memory}

    flags = tf.TensorSpec([len(key) - 3], tf.int32, "flags")
    tokens = [token.decode() for token in saved.tokens.numpy()]
    return Lite(complete, [*key[:3], flags, memory], read_text(saved) | {"tokens": tokens})
