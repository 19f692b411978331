"""E-mail: one message, as .eml files and Maildirs hold it, or many in an mbox."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING

from textmill.corpus.readers.decoding import detect_encoding, take, too_long, well_formed
from textmill.corpus.readers.messages import NOTICE, Message, message_rows
from textmill.corpus.readers.reader import Reader
from textmill.corpus.readers.replies import html_as_text, own_words
from textmill.corpus.readers.unpacking import read_chunks
from textmill.corpus.reading import EMPTY_FILE, Reading, Row
from textmill.schemas import limits

if TYPE_CHECKING:
    from email.message import Message as Part

UNDECODABLE = "mail that doesn't decode"
DISCARDED = "deleted mail or spam"
_FROM_LINE = rb"From \S* [^\n]{0,60}\d\d:\d\d[^\n]{0,40}\n"
_HEADER = rb"(?:[!-9;-~]+:|[ \t])[^\n]*\n"
# Not every writer escapes a "From " in the text, so a header must follow.
_NEXT_MESSAGE = re.compile(rb"\n(?=" + _FROM_LINE + rb"[!-9;-~]+:)")
_MAILBOX = re.compile(_FROM_LINE + _HEADER)
_LONGEST_FROM_LINE = 1_000
_LONGEST_SENDER = 400  # parseaddr recurses at each open bracket
_ESCAPED_FROM = re.compile(rb"\n>(>*From )")

_APPLE_LENGTH = re.compile(rb"(\d{1,10}) *\n")  # an .emlx file's first line; a plist ends the file


class MailReader(Reader):
    name = "mail"
    renders = True
    extensions = (".eml", ".emlx", ".mbox", ".mbx")
    signature = re.compile(
        _MAILBOX.pattern
        # Someone who pastes a message into a text file leaves these headers out.
        + rb"|(?=(?:%b){0,500}?From:)(?:%b){0,500}?(?i:message-id|received|mime-version):"
        % (_HEADER, _HEADER)
    )

    def read(self, reading: Reading) -> Iterator[Row]:
        chunks = read_chunks(reading)
        start = b"".join(take(chunks, _LONGEST_FROM_LINE)).removeprefix(b"\xef\xbb\xbf").lstrip()
        if not start:
            return iter([("", None, EMPTY_FILE)])
        messages = _split(chain([start], chunks), bool(_MAILBOX.match(start)), reading)
        return message_rows((_parse(*one, reading) for one in messages), reading)


def _split(
    chunks: Iterator[bytes], is_mailbox: bool, reading: Reading
) -> Iterator[tuple[int, bytes, bool]]:
    """Each message's first line, its bytes, and whether it is the last."""
    held, line = bytearray(), 1
    for chunk in chunks:
        position = max(0, len(held) - _LONGEST_FROM_LINE)
        held += chunk
        while is_mailbox and (border := _NEXT_MESSAGE.search(held, position)):
            yield line, _ESCAPED_FROM.sub(rb"\n\1", held[: border.end()]), False
            line += held.count(b"\n", 0, border.end())
            del held[: border.end()]
            position = 0
        if len(held) > limits.RECORD_CHARACTERS:
            raise too_long(reading, line, "Remove that message.")
    yield line, _ESCAPED_FROM.sub(rb"\n\1", held) if is_mailbox else bytes(held), True


def _parse(line: int, content: bytes, is_last: bool, reading: Reading) -> Message:
    import email
    from email.errors import CloseBoundaryNotFoundDefect

    if length := _APPLE_LENGTH.match(content):
        content = content[length.end() :][: int(length[1])]
    try:
        # The default policy takes five times as long, over headers that aren't needed.
        mail = email.message_from_bytes(content)
        body = _body(mail)
    except RecursionError:
        raise reading.error("the message's parts are nested too deeply. Remove it.", line) from None
    # Spam is often malformed, and must not stop a whole mailbox. Damage to a file shows at its end.
    is_cut = any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in mail.defects)
    has_body = b"\n\n" in content or b"\n\r\n" in content
    if b"\0" * 64 in content or not mail.keys() or (is_last and (is_cut or not has_body)):
        raise reading.error("is not mail, or is damaged or cut off. Export it again.", line)
    if _is_discarded(mail):
        return Message("", skipped=DISCARDED)
    if body is None or _is_automatic(mail):
        return NOTICE
    text = _decode(body.get_payload(decode=True), body.get_content_charset(), reading)  # type: ignore[arg-type]
    if text is None:
        return Message("", skipped=UNDECODABLE)
    text = well_formed(text).replace("\r\n", "\n")
    if body.get_content_subtype() == "html":
        text = html_as_text(text)
    elif str(body.get_param("format")).lower() == "flowed":
        text = _unflowed(text, str(body.get_param("delsp")).lower() == "yes")
    name, address = _sender(mail, reading)
    return Message(own_words(text, name), name, address)


def _is_discarded(mail: "Part") -> bool:
    """Gmail exports its spam and trash too. Thunderbird deletes a message by setting bit 3."""
    labels = {label.strip() for label in str(mail.get("X-Gmail-Labels", "")).split(",")}
    is_deleted = re.fullmatch(r"\w{3}[89a-f]", str(mail.get("X-Mozilla-Status", "")))
    return bool(is_deleted or labels & {"Spam", "Trash"})


def _is_automatic(mail: "Part") -> bool:
    """RFC 3834, as on an out-of-office reply. A person's mail may say "no"."""
    return str(mail.get("Auto-Submitted", "")).strip().lower().startswith("auto")


def _body(part: "Part") -> "Part | None":
    """Plain text where there is a choice. A message inside this one is somebody else's."""
    if part.get_content_disposition() == "attachment":
        return None
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        bodies = [body for inner in part.get_payload() if (body := _body(inner)) is not None]  # type: ignore[arg-type]
        if part.get_content_subtype() == "alternative":
            bodies.sort(key=lambda body: body.get_content_subtype() != "plain")
        return bodies[0] if bodies else None
    is_text = part.get_content_type() in ("text/plain", "text/html")
    return part if is_text and str(part.get_payload()).strip() else None


def _decode(content: bytes, charset: str | None, reading: Reading) -> str | None:
    with suppress(LookupError, ValueError):
        return content.decode(charset or reading.settings.data.encoding or "utf-8")
    with suppress(UnicodeError):  # many programs name the wrong charset
        return content.decode(detect_encoding(content) or "utf-8")
    return None


def _unflowed(text: str, delete_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on. Quoted lines are left as they are."""
    lines = [
        line.removeprefix(" ")[: -1 if delete_space else None]
        if line.endswith(" ") and line != "-- " and not line.startswith(">")
        else line.removeprefix(" ") + "\n"
        for line in text.split("\n")
    ]
    return "".join(lines)


def _sender(mail: "Part", reading: Reading) -> tuple[str, str]:
    from email.errors import HeaderParseError
    from email.header import decode_header, make_header
    from email.utils import parseaddr

    header = next((value for key, value in mail.raw_items() if key.lower() == "from"), "")
    unfolded = " ".join(header[:_LONGEST_SENDER].split()).encode(errors="surrogateescape")
    name, address = parseaddr(_decode(unfolded, None, reading) or "")
    with suppress(HeaderParseError, LookupError, ValueError):
        name = str(make_header(decode_header(name)))
    return name, address.lower()
