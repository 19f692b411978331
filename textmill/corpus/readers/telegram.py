"""Telegram Desktop's exports, as JSON or HTML, of one chat or of a whole account."""

import re
from collections.abc import Iterator
from typing import Any

from textmill.corpus.markup import html_paragraphs
from textmill.corpus.readers.decoding import well_formed
from textmill.corpus.readers.documents import whole_document
from textmill.corpus.readers.json_values import json_values
from textmill.corpus.readers.messages import NOTICE, Message, message_rows
from textmill.corpus.readers.text_files import TextReader
from textmill.corpus.reading import Reading, Row

_CHAT = re.compile(
    r'"type":\s*"\w*(?:chat|group|channel|messages)",\s*"id":\s*-?\d+,\s*"messages":\s*\['
)
_ACCOUNT = re.compile(r'\s*\{\s*"about":\s*"[^"]*Telegram')
_NOT_PROSE = ("pre", "blockquote")


class TelegramReader(TextReader):
    name = "telegram"
    renders = True

    def recognises(self, head: str, reading: Reading) -> bool:
        return bool(_ACCOUNT.match(head) or _CHAT.search(head[:2000]))

    def read_text(self, reading: Reading, blocks: Iterator[str], head: str) -> Iterator[Row]:
        try:
            for _, export in json_values(blocks, reading):
                lists = [export[key]["list"] for key in ("chats", "left_chats") if key in export]
                for chat in [chat for chats in lists for chat in chats] or [export]:
                    yield from message_rows(map(_message, chat.get("messages", [])), reading)
        except (AttributeError, KeyError, TypeError):
            raise reading.error("is a damaged Telegram export. Export it again.") from None


def _message(message: dict[str, Any]) -> Message:
    if message.get("type") != "message" or "forwarded_from" in message or not message.get("text"):
        return NOTICE
    parts = message["text"] if isinstance(message["text"], list) else [message["text"]]
    text = "".join(
        part if isinstance(part, str) else part["text"] * (part["type"] not in _NOT_PROSE)
        for part in parts
    )
    name = well_formed(message.get("from") or "")
    return Message(well_formed(text), name, message.get("from_id") or "")


class TelegramHtmlReader(TextReader):
    name = "telegram"
    renders = True

    def recognises(self, head: str, reading: Reading) -> bool:
        return '<div class="history">' in head and 'class="message default clearfix' in head

    def read_text(self, reading: Reading, blocks: Iterator[str], head: str) -> Iterator[Row]:
        return message_rows(_html_messages(whole_document(blocks, reading)), reading)


def _html_messages(page: str) -> Iterator[Message]:
    from lxml import etree

    name = ""  # stands only on the first of one person's messages in a row
    root = etree.fromstring(page.encode(), etree.HTMLParser(encoding="utf-8"))
    for body in root.xpath("//div[starts-with(@class, 'message default')]/div[@class='body']"):
        name = body.xpath("string(div[@class='from_name']/text())").strip() or name
        if (text := body.find("div[@class='text']")) is None:
            yield NOTICE
        else:
            etree.strip_elements(text, *_NOT_PROSE, with_tail=False)
            markup = etree.tostring(text, encoding="unicode", method="html")
            yield Message("\n\n".join(html_paragraphs(markup)), name)
