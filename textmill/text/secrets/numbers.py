"""Phone, card and account numbers and IPv4 addresses: any long number that is nothing else."""

from textmill.text.secrets.keys import CHECKSUM
from textmill.text.secrets.kind import Kind, any_of

DIGIT = "[0-9０-９٠-٩۰-۹०-९]"
MORE_DIGITS = rf"(?:(?:[\p{{Zs}}.\p{{Pd}}]|\)[ -]?| ?\(| [-–] |  )?{DIGIT})"

_NUMBER = any_of(
    rf"\d+(?:\.\d+){{3}}{MORE_DIGITS}*",
    rf"\b(?:0\d{{1,4}} ?/ ?\d(?:[ -]?\d){{5}}|\d{{3}}/\d{{3}}[/ -]\d{{4}}){MORE_DIGITS}*",
    rf"(?:\+|\(\+?)?{DIGIT}{MORE_DIGITS}{{7,}}",
    r"\b\d{3}\p{Pd}\d{4}\b",
)

# What says that a number is no secret. It is part of the candidate, so that it can be seen.
_VERSION_NAME = any_of(
    r"(?i:\b(?:v|ver\.?|versi[oó]n|build|firmware|release|driver|kernel|section"
    r"|(?:up|down)grad[a-z]+ (?:to|from))(?: is|:)?[ =]?)",
    r"\b(?:Chrome|Edg|Firefox|OPR|Safari|Version)/|==",
)
_REFERENCE_NAME = any_of(
    r"(?i:\b(?:order|invoice|ticket|case|issue|bug|build|job|error|errno|sku|rma|timestamp|epoch"
    r"|exit(?:ed with)?|status|(?:bestell|vorgangs|auftrags|rechnungs)nummer|rechnung)"
    r"(?: number| no\.?| id| code)?(?: is| ist| lautet)?(?::? [#-]?|[#=-]))",
    r"\b(?:0x|INC|REQ|CHG|(?:INV|ORD|PO)-)",
)
_RANGE_NAME = r"(?i:\b(?:pages|pp\.|ports?|lines|rows|range|years|seiten) )"
_SERIES = r"\b(?:[A-Z]+|cve)-"  # before a year: CVE-2021-44228
_ISBN = r"ISBN(?:-1[03])?:? "
_CURRENCY = r"(?:[$€£¥₹₩]|\b(?:EUR|USD|GBP|CHF))"
_UNIT = (
    r"(?: ?[€₽円원]| ?(?:EUR|USD|GBP|CHF|[kKMG]i?B|ms|km|kg)\b| (?:kr|euros?|bytes|rows|seconds)\b)"
)
_MINUTE = r"\d:\d\d:"
_BEFORE = any_of(
    _MINUTE, _VERSION_NAME, _REFERENCE_NAME, _RANGE_NAME, _SERIES, _ISBN, f"{_CURRENCY} ?"
)
_DIGEST = rf"{CHECKSUM}\d*[a-f][\da-f]{{7,}}"
_CENTS = r",\d\d\b"

_DASH = r" ?\p{Pd} ?"
_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])"
_TIME = r"(?:[01]\d|2[0-3])[0-5]\d"
_DATE = any_of(
    rf"{_YEAR}(?:\p{{Pd}}{_MONTH}\p{{Pd}}|\. ?{_MONTH}\. ?){_DAY}"
    rf"(?:(?:[-.]\d\d?){{1,3}}|[ -]{_TIME})?",
    r"20[0-3]\d [01]\d [0-3]\d|[0-3]\d[01]\d20[0-3]\d",
    r"1[6-8]\d{8}(?:\d{3})?",  # Unix time
    rf"{_DAY}(?:-{_DAY}-|\. ?{_DAY}\. ?){_YEAR}",
    rf"{_DAY}\.{_MONTH}\.\d\d|{_YEAR}-(?:0[1-9]|1[0-2])",
    rf"{_YEAR}(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])(?:[-.]?{_TIME}[0-5]\d|\.\d{{1,2}})?",
)
_POWER_OF_TWO = "(?:128|256|512|1024|2048|4096|8192|16384|32768|65536)"
_RANGE = any_of(
    _POWER_OF_TWO + _DASH + _POWER_OF_TWO,
    rf"(?:1\d|20)\d\d{_DASH}{_YEAR}|1[0-8]\d\d{_DASH}1[0-8]\d\d",
    rf"[1-9]\d{{0,5}}0{_DASH}[1-9]\d{{0,5}}(?:00|50|99)|[1-9]\d{{0,3}}00{_DASH}[1-9]\d{{1,4}}0",
    rf"(?:0\d[0-5][05]|1\d[03]0){_DASH}[012]\d[0-5][05]|\d+{_DASH}65535|[01]{_DASH}[1-9]0+",
)
_OVER_255 = r"(?:2[6-9]\d|[3-9]\d\d|[1-9]\d{3,4})"
_VERSION = any_of(
    r"(?:[1-9]?\d\.\d{1,2}|[1-9]\d\d\.\d|20\d\d\.\d{1,2})"
    rf"\.(?:\d{{1,5}}|{_OVER_255}\.\d{{1,5}}|\d{{1,3}}\.{_OVER_255})(?:-\d{{1,4}}(?:\.\d+)*)?",
    r"[1-9]\d\d\.\d{3}\.\d\d|[1-9]\.\d{3}\.\d{1,2}|[12]\d{4}\.\d{3,4}",
    r"[1-9]\d?\.\d{1,2}(?:\.\d){3}|0(?:\.\d{1,2}){3}",
)
_AMOUNT = any_of(
    r"\d\.\d+|[1-9]\d\.\d{1,7}|[1-9]\d\.\d{9,}|[1-9]\d\d\.\d{3,6}|\d{1,8}\.\d\d",
    r"[1-9]\d{0,2}(?:[.\p{Zs}]\d{3})?[.\p{Zs}]\d00[.\p{Zs}]000|[1-9]\d{0,2}[.\p{Zs}]\d{2}0[.\p{Zs}]000",
    r"[1-9]\d?(?:\.\d{3}){2}|[1-9]\d{0,2}[.\p{Zs}]\d00|[1-9]\d{0,2}0{5,}",
)
_NOBODYS_ADDRESS = r"127\.0\.0\.1|\d\.\d\.0\.0|255\.255\.\d+\.\d+"
_ONE = any_of(_DATE, _RANGE, _VERSION, _AMOUNT, _NOBODYS_ADDRESS)
_AND = rf"(?:{_DASH}|\p{{Zs}}+| ?\(|\) ?|\. )"
_FIGURE = r"[1-9]\d{0,2}(?:[.\p{Zs}]?\d{3}){1,3}(?:\.\d+)?"
_FIGURES = rf"{_FIGURE}(?:{_DASH}{_FIGURE})?"

NUMBERS = Kind(
    candidate=any_of(_DIGEST, f"{_BEFORE}?{_NUMBER}(?:{_CENTS})?{_UNIT}?"),
    look_alike=any_of(
        _DIGEST,
        rf"{_MINUTE}\d\d\.\d+(?:{_AND}\d{{1,4}})?",
        r"1[ -]2[ -]3[ -]4(?:[ -]\d\d?)+",
        # A small number may stand beside them, as the hour does after a date.
        rf"{_BEFORE}?\(?(?:\d{{1,2}}{_AND}|{_YEAR}{_AND})?{_ONE}(?:{_AND}{_ONE})*"
        rf"(?:{_AND}\d{{1,3}}|{_AND}{_YEAR})?(?:{_CENTS})?{_UNIT}?",
        rf"{_BEFORE}?\(?(?:{_DAY}{_AND}){{0,2}}{_YEAR}(?:{_AND}{_YEAR})*(?:{_AND}{_DAY})?",
        rf"{_VERSION_NAME}\d+(?:\.\d+){{1,3}}(?:-\d+)?",
        rf"{_REFERENCE_NAME}(?:\d{{8,13}}|{_YEAR}-\d+|\d{{3}}-\d{{7}}-\d{{7}})",
        rf"{_RANGE_NAME}\d+{_DASH}\d+",
        rf"{_SERIES}{_YEAR}-\d{{1,7}}(?:-\d{{1,5}})?(?:{_AND}{_ONE})?",
        rf"{_ISBN}[\d -]{{9,17}}|\(?97[89](?:-\d{{1,5}}-\d+-\d+-\d|-?\d{{10}})",
        rf"{_CURRENCY} ?{_FIGURES}(?:{_CENTS})?{_UNIT}?",
        rf"{_BEFORE}?\(?{_FIGURES}(?:{_CENTS})?{_UNIT}",
        rf"\(?[1-9]\d{{0,2}}(?:[.\p{{Zs}}]\d{{3}})+{_CENTS}",
    ),
    label=_BEFORE,
)
