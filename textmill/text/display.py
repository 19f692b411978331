"""Makes text safe to show."""

import re

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: object) -> str:
    """Spell out the control characters that a terminal or a browser would obey."""
    return CONTROLS.sub(lambda match: ascii(match[0])[1:-1], str(text))
