"""Secrets that are known by what stands before them: `password=`, `?token=`, `PIN`."""

from textmill.text.secrets.kind import Kind, any_of
from textmill.text.secrets.numbers import DIGIT, MORE_DIGITS

_PASSWORD = (
    r"(?i:pass(?:word|wd|wort|ord|phrase|code)|pwd|\bpw|kennwort|mot de passe|\bmdp|contrase[ñn]a"
    r"|senha|wachtwoord|lösenord|adgangskode|salasana|has[łl]o|heslo|[şs]ifre|пароль"
    r"|パスワード|密[码碼]|비밀번호)"
)
_TOKEN = (
    r"(?i:token|(?:api|access|account|app|auth|client|encryption|licen[cs]e|master|private|product"
    r"|recovery|secret|wi-?fi|wpa2?)[ _-]?key|session[ _-]?id|sessid)"
)
# Ordinary words too, so these count only before `=` or `:`.
_VAGUE = r"(?i:secret|credentials?|(?:\b|_)(?:pass|psk|auth|session|sid|clave))"
_NUMBER_NAME = (
    r"(?i:\b(?:pin|puk|cv[vc]2?|otp|tan|ssn|passport|tel|(?:tele)?phone|telefon|tlf|fax"
    r"|(?:access|auth|backup|confirmation|door|login|one-time|pin|recovery|reset|security|sms|sort"
    r"|verification|2fa|mfa|your) code|(?:account|acct|licen[cs]e|routing|mobile) (?:number|no))"
    r"(?: number| no)?|验证码|인증번호|暗証番号)"
)
_PARAMETER = (
    r"[?&#](?:amp;)?[\w.-]*(?i:token|secret|pass(?:word|wd)?|pwd?|auth|jwt|otp|sig(?:nature)?"
    r"|session|sid|credential|nonce|api_?key)="
)
_VAGUE_PARAMETER = (
    r"[?&#](?:amp;)?(?i:[\w.-]*(?:key|hash|ticket)|state"
    r"|code|(?:access|activation|auth|confirmation|invite|reset|verif(?:y|ication))_?(?:code)?)="
)

_EQUALS = r"""["']?(?:=|[ \t]+=>?[ \t]+)"""
_COLON = r"""["']?[ \t]?[:：](?:\*\* )?[ \t]*"""
_IS = r"(?: [\w'-]+){0,4}? (?i:is|was|to|ist|lautet|est|es|é|è|är|er):? |[は是为는] ?"

_QUOTED = r""""[^"\n]+"|'[^'\n]+'|`[^`\n]+`|“[^“”\n]+”"""
_REST = r"""(?:[^\s;"]*[^\s;"'.,:)])?"""
_ANY = rf"""[^\s;"'=]{_REST}"""
# No word: it has a digit, a symbol or a capital inside it.
_ODD = rf"(?:[A-Za-zÀ-ÿ-]*(?:[\d@#$%^&*_+~]|[!?]\w|[a-z][A-Z])|[a-z]{{18}}){_REST}"
_IN_QUERY = r"""[^\s&#"'<>)]"""
_QUERY_REST = rf"""(?:{_IN_QUERY}*[^\s&#"'<>).,;])?"""

# Each label, and what is a secret after it.
_FORMS = {
    _PARAMETER: _IN_QUERY + _QUERY_REST,
    _VAGUE_PARAMETER: rf"(?:[\w/%-]*(?:\d[\w-]{{3}}|\w{{4}}\d|[a-z][A-Z])|\w{{12}}){_QUERY_REST}",
    r"[?&]\w+=": rf"[\w-]*[A-Za-z]\d+[A-Za-z]+\d{_QUERY_REST}",
    # A password may hold `@` and `/`, so the host goes with it.
    "://": r"[^\s:/]*:(?:\d*[^\s\d/](?:/?[^\s/])*/?|\d+)@[\w.-]*",
    any_of(_PASSWORD, _TOKEN, _VAGUE) + _EQUALS: any_of(_QUOTED, _ANY),
    _PASSWORD + _COLON: any_of(_QUOTED, _ANY),
    any_of(_PASSWORD, _TOKEN, _VAGUE) + rf"{_COLON}\n?": any_of(_QUOTED, _ODD),
    any_of(_PASSWORD, _TOKEN) + any_of(_IS, " - ", " "): any_of(_QUOTED, _ODD),
    rf"<\w*{any_of(_PASSWORD, _TOKEN, _VAGUE)}>": r"[^\s<]+",
    r"(?i:authorization: ?(?:basic|bearer|token) |--password |sshpass -p ?)": any_of(
        _QUOTED, r"[^\s;\"']{4,}"
    ),
    r"\b(?:[Bb]earer|Basic) ": r"[\w.~+/-]*(?:[A-Za-z]\d|[a-z][A-Z]{2})[\w.~+/=-]*",
    r"(?i:identified by) ": _QUOTED,
    r"(?i:cookie): ?[\w.-]+=": _ANY,
    r" (?:-u|--user) [\w.@-]+:": _ANY,
    r" -u ?\w+ -p": any_of(_QUOTED, _ANY),
    rf"{_NUMBER_NAME}\.?(?:{_COLON}|=| is | ist | #| )?": (
        rf"(?:[A-Z]{{1,3}}|\+)?{DIGIT}(?:[ -]?{DIGIT}){{2}}(?:/?{MORE_DIGITS})*[A-Z\d]*"
    ),
}
_LABEL = any_of(*_FORMS)
_NO_SECRET = any_of(
    r"[^\s\w]{1,3}|\d{1,2}(?:[a-z]{1,2}|-[a-z]+|-\d\d|[+%])?",
    r"[*x•]+|\$\{?[A-Z_]+\}?|\{\{\w*\}*|<[\w-]+>|%s",  # placeholders
    # Code that fetches a secret, and the errors that a token meets.
    r"(?i:(?:os\.(?:environ|getenv)|process\.env|system\.getenv|getenv|env\[|config\[)\S*)",
    r"(?i:(?:invalid|expired|missing|unauthorized|unsupported|insufficient|bad|access)(?:_[a-z]+)+)",
    r"(?:/[a-z]+){2,}|\d{4}-\d\d-\d\d|v?\d{1,2}(?:\.\d{1,2}){1,2}",
    r"(?i:true|false|null|none|required|optional|incorrect|invalid|wrong|expired|missing|reset"
    r"|changed?|click|please|enter|open|your|this|that|what|when|must|should|string|help"
    r"|an?|at|go|how|i[fst]?|my|n/a|not?|see|the|to|use|we|yes|you)",
)

LABELLED = Kind(
    candidate=any_of(*(label + any_of(value) for label, value in _FORMS.items())),
    look_alike=rf"""{any_of(*(label for label in _FORMS if label != "://"))}["']?{_NO_SECRET}["']?""",
    label=_LABEL,
)
