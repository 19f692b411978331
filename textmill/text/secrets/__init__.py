"""What counts as a secret: one kind a module, as RE2 replacements."""

from typing import Any

import re2

from textmill.text.normalization import DROP_INVISIBLE
from textmill.text.secrets.codes import CODES
from textmill.text.secrets.emails import EMAILS
from textmill.text.secrets.keys import KEYS
from textmill.text.secrets.labelled import LABELLED
from textmill.text.secrets.numbers import NUMBERS

# A later kind may match a part of an earlier one, and would leave the rest.
KINDS = (LABELLED, EMAILS, KEYS, CODES, NUMBERS)

MASKING = (DROP_INVISIBLE, *(rule for kind in KINDS for rule in kind.rules))
"""These turn each secret into `MASKED`, in a text that holds no marks."""

SECRET = "|".join(kind.candidate for kind in KINDS)
"""Matches look-alikes too. A text that is cut inside a match may no longer be masked."""


def compile_large(pattern: str | bytes) -> Any:
    """For several kinds at once. In its usual 8 MB, RE2 is ten times slower on them."""
    options = re2.Options()
    options.max_mem = 128 << 20
    return re2.compile(pattern, options)
