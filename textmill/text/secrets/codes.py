"""Secrets of a fixed shape, which are too short or too broken up to be taken for keys."""

from textmill.text.secrets.kind import Kind, any_of

_HEX = r"[\dA-Fa-f]"
_GROUP = f"{_HEX}{{1,4}}"
_IPV6 = any_of(
    rf"{_GROUP}(?::{_GROUP}){{7}}\b",
    # Addresses in use begin like this, and `Face::add` does not.
    rf"(?:[23]{_HEX}|[Ff][C-Fc-f]){_HEX}{{2}}(?::{_GROUP}){{0,6}}::(?:{_GROUP}(?::{_GROUP}){{0,5}})?",
)
_DEFANGED_IPV4 = r"\d{1,3}(?:\.\d{1,3}){0,2}\[\.\]\d{1,3}(?:\[?\.\]?\d{1,3}){0,2}"
_MAC = rf"{_HEX}{{2}}(?:(?::{_HEX}{{2}}){{5,}}|(?:-{_HEX}{{2}}){{5,}})\b"
_IBAN = r"[A-Z]{2}\d\d [A-Z\d]{4} [A-Z\d]\d{3}(?: [A-Z\d]{4}){0,5}(?: \d{1,3})?\b"
_NATIONAL_INSURANCE = r"[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]\b"
_UUID = rf"{_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}}"
_LICENCE_KEY = r"[A-Za-z\d]{4,6}(?:-[A-Za-z\d]{4,6}){3,}\b"
_PREFIXED_KEY = any_of(
    r"(?:AKIA|ASIA)[A-Z\d]{12,}",
    r"(?:hf|npm|whsec|shp[a-z]{2})_[A-Za-z\d]{12,}",
    r"(?:AIza|gh[pousr]_|github_pat_|glpat-|[sprw]k[-_](?:live|test|proj)|sk-|xox[a-z]-)[\w-]{12,}",
)
_PRIVATE_KEY = r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\n?[^\n-])+\n?-----END [A-Z ]+-----"
_SHAPES = (
    _IPV6,
    _DEFANGED_IPV4,
    _MAC,
    _UUID,
    _IBAN,
    _NATIONAL_INSURANCE,
    _PREFIXED_KEY,
    _LICENCE_KEY,
)

_PLAIN_GROUP = r"(?:[A-Z]{4,6}|[A-Za-z][a-z]{2,5}\d{0,2}|\d{4,6})"

CODES = Kind(
    candidate=rf"\b{any_of(*_SHAPES)}|{_PRIVATE_KEY}",
    look_alike=any_of(rf"{_PLAIN_GROUP}(?:-{_PLAIN_GROUP}){{3,}}", r"GHSA(?:-\w{4}){3}"),
)
