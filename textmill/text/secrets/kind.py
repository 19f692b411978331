"""A kind of secret. RE2 has no lookaround, so exceptions take a pass of their own."""

from typing import NamedTuple

from textmill.schemas.tokenizer import Rule
from textmill.text.marks import CLOSE, MASKED, OPEN


class Kind(NamedTuple):
    """No pattern may have a capturing group.

    RE2 is linear for one match, but searches again after each. So no branch of `candidate` may
    read past any number of other matches and then fail.
    """

    candidate: str
    look_alike: str
    """A candidate that this matches whole is left alone."""
    label: str = ""
    """The start of a candidate that only says what follows, and stays."""

    @property
    def rules(self) -> tuple[Rule, ...]:
        return (
            (self.candidate, rf"{OPEN}\0{CLOSE}"),
            (f"{OPEN}({self.look_alike}){CLOSE}", r"\1"),
            (f"{OPEN}({self.label})?[^{CLOSE}]+{CLOSE}", rf"\1{MASKED}"),
        )


def any_of(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"
