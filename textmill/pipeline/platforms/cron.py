"""The five cron fields that both platforms read alike."""

import re

from textmill.schemas.errors import InputError

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_FIELDS = {
    "minute": (0, 59, ""),
    "hour": (0, 23, ""),
    "day": (1, 31, ""),
    "month": (1, 12, _MONTHS),
    "weekday": (0, 6, "sun mon tue wed thu fri sat"),
}
_TERM = re.compile(r"(?:\*|(\w+)(?:-(\w+))?)(?:/[1-9][0-9]*)?")


def check_cron(cron: str) -> str:
    """A sixth field, or a wrong one, would run at another time than was meant."""
    fields = cron.split()
    if len(fields) != len(_FIELDS):
        raise InputError(
            f"--cron {cron!r}: give five fields ({', '.join(_FIELDS)}), like '30 2 * * *'."
        )
    for field, (name, (low, high, words)) in zip(fields, _FIELDS.items(), strict=True):
        values = {form.format(n): n for n in range(low, high + 1) for form in ("{}", "{:02}")}
        values |= {word: n for n, word in enumerate(words.split(), start=low)}
        if not all(_is_term(term, values) for term in field.lower().split(",")):
            raise InputError(
                f"--cron {cron!r}: the {name} is {field!r}. It runs from {low} to {high}."
            )
    return " ".join(fields)


def _is_term(term: str, values: dict[str, int]) -> bool:
    if not (match := _TERM.fullmatch(term)):
        return False
    ends = [values.get(end, -1) for end in match.groups() if end]
    return -1 not in ends and ends == sorted(ends)
