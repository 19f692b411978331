"""What one person wrote in an e-mail, without what they quoted and without their signature."""

import re

from textmill.corpus.keys import SIGN_OFF
from textmill.corpus.markup import Attributes, html_paragraphs
from textmill.corpus.readers.wrapping import ends_a_sentence, unwrap, wrap_width

_QUOTE_CLASSES = re.compile(r"(gmail|yahoo|protonmail)_quote|moz-cite-prefix")
_SIGNATURE_CLASSES = re.compile(r"(gmail_|moz-|AppleMail|^(x_)?)[sS]ignature")
_DATE = re.compile(r"\d{4}|\d:\d\d")
_MAY_START_A_QUOTE = re.compile(r"(?m)[:：>]\s*?$|^[-_]{3}|^\W?[\w ]{1,20}:")
_WINDOW = 100  # lines; quotequail's time grows with the square of a list of "name: value" lines
_LONGEST_HEADER = 300
_DELIMITER = re.compile(
    r"--|(Sent from|Get Outlook for|Envoyé de|Enviado desde|Inviato da) (my|mon|mi|Outlook|Yahoo"
    r"|Mail|iOS|iPhone|Android)\b.{0,60}|Von meinem .{0,40} gesendet"
)
_SIGN_OFF = re.compile(rf"(?i:{SIGN_OFF}|love|br|lg|vg|mfg|bien à vous|un saludo)[,.!]?")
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
    lines = _unquoted([line.rstrip() for line in text.strip().split("\n")])
    lines = _before_earlier_mail(lines)
    lines = _before_signature(lines, sender)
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
    if lines and lines[-1].endswith((":", "：")):
        last = lines.pop()
        if lines and not _DATE.search(last) and _DATE.search(lines[-1]):  # it was wrapped
            lines.pop()


def _before_earlier_mail(lines: list[str]) -> list[str]:
    """Outlook and forwarding append it with no marks, below a rule or its headers."""
    import quotequail

    for start in range(0, len(lines), _WINDOW - 10):
        window = "\n".join(line[:_LONGEST_HEADER] for line in lines[start : start + _WINDOW])
        if _MAY_START_A_QUOTE.search(window) and (found := quotequail.unwrap(window)):
            own = found.get("text_top", "")
            return lines[: start + window.count("\n", 0, window.find(own) + len(own)) + bool(own)]
    return lines


def _before_signature(lines: list[str], sender: str) -> list[str]:
    """A signature starts at a delimiter, at a sign-off above a name, or at the sender's name."""
    filled = [(number, line.strip()) for number, line in enumerate(lines) if line]
    names = {sender, *sender.split()[:1]}
    for place, (number, line) in enumerate(filled):
        below = [text for _, text in filled[place + 1 : place + 2]]
        # "Thanks!" on the line after the greeting is the message itself.
        has_text = place > 1 or (place == 1 and not filled[0][1].endswith(","))
        signs_off = has_text and _SIGN_OFF.fullmatch(line) and all(map(_is_a_name, below))
        is_sender = place and line.lstrip("-–—~ ") in names and not any(map(ends_a_sentence, below))
        if _DELIMITER.fullmatch(line) or (signs_off and (below or line[-1] == ",")) or is_sender:
            return lines[:number]
    return lines


def _is_a_name(line: str) -> bool:
    name = re.split(r"[,|]", line.lstrip("-–—~* "))[0].split()
    if len(name) > _NAME_WORDS or not name:
        return not name
    return not ends_a_sentence(line) or all(not word[0].islower() for word in name)
