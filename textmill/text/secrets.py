"""What counts as a secret. The pattern errs on the side of masking."""


def _run_with_a_digit(others: str, length: int) -> str:
    """Match `length` or more characters, one of them a digit. RE2 has no lookahead."""
    by_first_digit = (
        rf"[{others}]{{{n}}}\d[\d{others}]{{{length - n - 1}}}" for n in range(length)
    )
    return "|".join(by_first_digit)


_NAME = r"\p{Latin}\p{Cyrillic}\p{Greek}\d"
_EMAIL = rf"[{_NAME}][{_NAME}._%+'-]*@[{_NAME}-]+(?:\.[{_NAME}-]+)+"
_LONG_NUMBER = r"\+?\(?\d(?:(?:[\p{Zs}.\p{Pd}]|\)[ -]?| ?\(| - )?\d){8,}"
_SHORT_PHONE = r"\b\d{3}-\d{4}\b"
_KEY_CORE = "|".join(
    [
        _run_with_a_digit("A-Za-z", 16),
        _run_with_a_digit("A-Za-z_+/-", 24),
        r"[A-Za-z]{32}",
        r"\b(?:AKIA|ASIA|AIza|gh[pousr]_|[sprw]k[-_](?:live|test|proj)|sk-|xox[a-z]-)[\w-]{12}",
    ]
)
_KEY = rf"(?:[\w+/-]+\.)*[\w+/-]*(?:{_KEY_CORE})[\w+/=-]*(?:\.[\w+/=-]+)*"

SECRET = "|".join([_EMAIL, _KEY, _LONG_NUMBER, _SHORT_PHONE])
