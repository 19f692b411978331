"""What counts as a secret. The pattern errs on the side of masking."""


def _run_with_a_digit(others: str, length: int) -> str:
    """Match `length` or more characters, one of them a digit. RE2 has no lookahead.

    Nested alternatives keep its automaton within its cache, where flat ones run ten times slower.
    """
    digit_first = rf"\d[\d{others}]{{{length - 1}}}"
    if length == 1:
        return digit_first
    return rf"{digit_first}|[{others}](?:{_run_with_a_digit(others, length - 1)})"


_NAME = r"\p{Latin}\p{Cyrillic}\p{Greek}\d"
_EMAIL = rf"[{_NAME}][{_NAME}._%+'-]*@[{_NAME}-]+(?:\.[{_NAME}-]+)+"
# Apart, since these scripts may run on into an address in Latin letters with no space between.
_OTHER_NAME = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Arabic}\p{Hebrew}\p{Devanagari}\p{Thai}"
_DOMAIN_PART = rf"[{_NAME}{_OTHER_NAME}-]+"
_OTHER_EMAIL = rf"[{_OTHER_NAME}][{_OTHER_NAME}\d._-]*@{_DOMAIN_PART}(?:\.{_DOMAIN_PART})+"
_DIGIT = "[0-9０-９٠-٩۰-۹०-९]"
_LONG_NUMBER = rf"\+?\(?{_DIGIT}(?:(?:[\p{{Zs}}.\p{{Pd}}]|\)[ -]?| ?\(| - |  )?{_DIGIT}){{8,}}"
_SLASHED_PHONE = r"\b(?:0\d{2,4} ?/ ?\d(?:[ -]?\d){5,}|\d{3}/\d{3}[/ -]\d{4})"
_SHORT_PHONE = r"\b\d{3}\p{Pd}\d{4}\b"
_KEY_CORE = "|".join(
    [
        _run_with_a_digit("A-Za-z", 16),
        _run_with_a_digit("A-Za-z_+/-", 24),
        r"[A-Za-z]{32}",
        r"[A-Za-z+/]{40}",
        r"\b(?:glpat-|hf_|npm_)[A-Za-z]{16}",
        r"\b(?:AKIA|ASIA|AIza|gh[pousr]_|[sprw]k[-_](?:live|test|proj)|sk-|xox[a-z]-)[\w-]{12}",
    ]
)
_KEY = rf"(?:[\w+/-]+\.)*[\w+/-]*(?:{_KEY_CORE})[\w+/=-]*(?:\.[\w+/=-]+)*"

NUMBER = "|".join([_LONG_NUMBER, _SLASHED_PHONE, _SHORT_PHONE])
SECRET = "|".join([_EMAIL, _OTHER_EMAIL, _KEY, NUMBER])
