"""What one person wrote in an e-mail, without what they quoted and without their signature."""

import re
from itertools import pairwise, takewhile

from textmill.corpus.keys import SIGN_OFF
from textmill.corpus.markup import Attributes, html_paragraphs
from textmill.corpus.readers.wrapping import ends_a_sentence, unwrap, wrap_width

_QUOTE_CLASSES = re.compile(r"(gmail|yahoo|protonmail)_quote|moz-cite-prefix")
_SIGNATURE_CLASSES = re.compile(r"(gmail_|moz-|AppleMail|^(x_)?)[sS]ignature")
_DATE = re.compile(r"\d{4}|\d:\d\d")
_MAY_START_A_QUOTE = re.compile(r"(?m)[:：>]\s*?$|^[-_]{3}|^\W?[\w ]{1,20}:")
_WROTE = re.compile(r"(?i)\b(wrote|writes|schrieb|écrit|escribió|scritto|schreef|skrev|pisze)\b")
# Outlook's From, Sent and To in any language, of which quotequail knows seven.
_OUTLOOK_HEADERS = re.compile(
    r"(?m)^\w[\w ]{0,20}[:：].*@.*\n\w[\w ]{0,20}[:：](?=.*\d{4}).*\d[:.]\d\d.*\n\w[\w ]{0,20}[:：]"
)
_SENT = re.compile(r"(?im)^\W?(sent|gesendet|envoyé|enviados?|enviado el|verzonden) ?:")
# What Outlook and Gmail write for a link's target or a picture.
_NOT_TYPED = re.compile(r"(?<=\S)<(?:https?|mailto|tel):[^<>\s]+>|\[(?:cid:|image: )[^\[\]\n]+\]")
_WINDOW = 100  # lines; quotequail's time grows with the square of a list of "name: value" lines
_LONGEST_HEADER = 300
_DELIMITER = re.compile(
    r"--|(Sent from|Get Outlook for|Envoyé de|Enviado desde|Inviato da) (my|mon|mi|Outlook|Yahoo"
    r"|Mail|iOS|iPhone|Android)\b.{0,60}|Von meinem .{0,40} gesendet"
)
_MORE_SIGN_OFFS = (
    "love|br|lg|vg|mfg|(?:freundliche|herzliche|schöne) grü(?:ß|ss)e",
    "bien à vous|(?:bien|très) cordialement|(?:sincères|meilleures) salutations",
    "un (?:cordial )?saludo|saludos cordiales|atentamente|cordialmente",
    "(?:cordiali |distinti )?saluti",
    "atenciosamente|(?:com os )?(?:melhores )?cumprimentos",
    "(?:met )?(?:vriendelijke |hartelijke )?groet(?:en)?|mvg",
    "(?:med )?(?:vänliga? hälsning(?:ar)?|venlig hilsen|vennlig hilsen)|mvh|ystävällisin terveisin",
    "z poważaniem|pozdrawiam|s pozdravem|saygılarımla|с уважением|з повагою",
)
_SIGN_OFF = re.compile(rf"(?i:{'|'.join([SIGN_OFF, *_MORE_SIGN_OFFS])})[,.!]?")
# "P.S. Rao" is a name, so a colon or a sentence must follow.
_POSTSCRIPT = re.compile(r"\s*(?i:(p\.? ?){1,3}s)\b(\.? ?:|\.?$|.* [a-z]|.*[!?.]$)")
_NAME_WORDS = 5


def html_as_text(html: str) -> str:
    """With quotes and signatures marked as in plain text."""
    return "\n\n".join(html_paragraphs(html, _mark))


def _mark(tag: str, attributes: Attributes) -> str | None:
    names = attributes.get("class") or attributes.get("id") or ""
    if tag == "blockquote" or _QUOTE_CLASSES.search(names):
        return ">"
    return "--" if _SIGNATURE_CLASSES.search(names) else None


def own_words(text: str, sender: str) -> str:
    text = _NOT_TYPED.sub("", text.replace("\xa0", " "))
    lines = _unquoted([line.rstrip() for line in text.strip().split("\n")])
    lines = _before_earlier_mail(lines)
    lines = _unsigned(lines, sender)
    if width := wrap_width(lines, fewest_breaks=1):
        lines = list(unwrap(lines, width))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines))


def _unquoted(lines: list[str]) -> list[str]:
    """Without lines that start with ">", or the "X wrote:" above them. Answers between stay."""
    kept: list[str] = []
    is_new = True
    for line in lines:
        if not line.lstrip().startswith(">"):
            kept.append(line)
            is_new = is_new or bool(line)
        elif is_new:
            _drop_attribution(kept)
            kept.append("")
            is_new = False
    return kept


def _drop_attribution(lines: list[str]) -> None:
    while lines and not lines[-1]:
        lines.pop()
    if not lines or not lines[-1].endswith((":", "：")):
        return
    above, last = ["", *lines[-2:]][-2:]
    if _DATE.search(last):
        lines.pop()
    elif _DATE.search(above) and ("@" in above + last or _WROTE.search(last)):  # it was wrapped
        del lines[-2:]
    elif "@" in last or _WROTE.search(last):
        lines.pop()


def _before_earlier_mail(lines: list[str]) -> list[str]:
    """Outlook and forwarding append it with no marks, below a rule or its headers."""
    import quotequail

    start = 0
    while start < len(lines):
        window = "\n".join(line[:_LONGEST_HEADER] for line in lines[start : start + _WINDOW])
        if headers := _OUTLOOK_HEADERS.search(window):
            lines = lines[: start + window.count("\n", 0, headers.start())]
            window = window[: headers.start()]
        if _MAY_START_A_QUOTE.search(window) and (found := quotequail.unwrap(window)):
            own = found.get("text_top", "")
            end = window.find(own) + len(own)
            start += window.count("\n", 0, end) + bool(own)
            if _is_earlier_mail(found, window[end:].lstrip()):
                return lines[:start]
            start += 1
        else:
            start += _WINDOW - 10
    return lines


def _is_earlier_mail(found: dict[str, str], text: str) -> bool:
    """quotequail also finds "On Monday she wrote:", an invitation and an itinerary."""
    import quotequail

    first_line = text.partition("\n")[0]
    if found["type"] == "reply":
        return bool(re.search(r"[\d@]", first_line))
    if quotequail.unwrap(first_line):  # a rule, or "Begin forwarded message:"
        return True
    if first_line.endswith(":") or "from" not in found:  # it takes "My train:" for a header
        return False
    has_address = "@" in found["from"] + found.get("to", "")
    return has_address or "subject" in found or bool(_SENT.search(text, 0, _LONGEST_HEADER))


def _unsigned(lines: list[str], sender: str) -> list[str]:
    """Below the signature, a P.S. stays up to a blank line, as a disclaimer may follow."""
    starts = [number for number, line in enumerate(lines) if _POSTSCRIPT.match(line)]
    kept: list[str] = []
    is_signed = False
    for start, stop in pairwise([0, *starts, len(lines)]):
        part = [*takewhile(bool, lines[start:stop]), ""] if is_signed else lines[start:stop]
        own = _before_signature(part, sender)
        is_signed = is_signed or len(own) < len(part)
        kept += own
    return kept


def _before_signature(lines: list[str], sender: str) -> list[str]:
    """A signature starts at a delimiter, at a sign-off above a name, or at the sender's name."""
    filled = [(number, line.strip()) for number, line in enumerate(lines) if line]
    given_first = " ".join(reversed(sender.split(", ", 1)))  # Exchange writes "Quill, Ada"
    names = {sender, given_first, *given_first.split()[:1]}
    for place, (number, line) in enumerate(filled):
        below = [text for _, text in filled[place + 1 : place + 2]]
        # "Thanks!" on the line after the greeting is the message itself.
        has_text = place > 1 or (place == 1 and not filled[0][1].endswith(","))
        signs_off = has_text and _SIGN_OFF.fullmatch(line) and all(map(_is_a_name, below))
        is_sender = place and line.lstrip("-–—~ ") in names and not any(map(ends_a_sentence, below))
        if is_sender and below and lines[number - 1]:  # it may be one of a list of names
            is_sender = not all(text.isalpha() for text in (lines[number - 1], line, *below))
        if _DELIMITER.fullmatch(line) or (signs_off and (below or line[-1] == ",")) or is_sender:
            return lines[:number]
    return lines


def _is_a_name(line: str) -> bool:
    name = re.split(r"[,|]", line.lstrip("-–—~* "))[0].split()
    title = line.partition("|")[0].partition(",")[2].split()
    plain_words = sum(word.isalpha() and word.islower() for word in title)
    if plain_words > (1 if ends_a_sentence(line) else _NAME_WORDS):
        return False  # "Also, the gutter leaks."
    if len(name) > _NAME_WORDS or not name:
        return not name
    return not ends_a_sentence(line) or all(not word[0].islower() for word in name)
