"""Slack's exports: a JSON file for each day of each channel."""

import html
import re
from collections.abc import Iterator
from typing import Any

from textmill.corpus.readers.decoding import well_formed
from textmill.corpus.readers.json_values import json_values
from textmill.corpus.readers.messages import NOTICE, Message, message_rows
from textmill.corpus.readers.text_files import TextReader
from textmill.corpus.reading import Reading, Row

_TYPE = re.compile(r'"type":\s*"message"')
_TIME = re.compile(r'"ts":\s*"\d{9,}\.\d+"')
_TYPED = (None, "thread_broadcast", "file_share", "me_message")  # other subtypes are notices
_NOT_PROSE = re.compile(r"```.*?```\n?|^&gt;[^\n]*\n?", re.DOTALL | re.MULTILINE)
_LINK = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
_STYLE = re.compile(r"(?<!\w)([*_~`])(?=\S)([^*_~`\n]+)\1(?!\w)")

_MENTION = re.compile(r" \0(?=[,.!?:;])|\0 ?")


class SlackReader(TextReader):
    name = "slack"
    renders = True

    def recognises(self, head: str, reading: Reading) -> bool:
        is_day = head.lstrip().startswith("[") and _TYPE.search(head) and _TIME.search(head)
        return bool(is_day)

    def read_text(self, reading: Reading, blocks: Iterator[str], head: str) -> Iterator[Row]:
        return message_rows(_messages(blocks, reading), reading)


def _messages(blocks: Iterator[str], reading: Reading) -> Iterator[Message]:
    names: dict[str, str] = {}  # a message with a file comes without its author's profile
    for line, message in json_values(blocks, reading):
        try:
            yield _message(message, names)
        except (AttributeError, TypeError):
            raise reading.error("is not a Slack message. Export it again.", line) from None


def _message(message: dict[str, Any], names: dict[str, str]) -> Message:
    if message.get("subtype") not in _TYPED or "bot_id" in message or not message.get("text"):
        return NOTICE
    user = message.get("user", "")
    if name := (message.get("user_profile") or {}).get("real_name"):
        names[user] = well_formed(name)
    text = _LINK.sub(_as_shown, _NOT_PROSE.sub("", message["text"]))
    for _ in "*_~":  # styles nest
        text = _STYLE.sub(r"\2", text)
    text = html.unescape(_MENTION.sub("", text))
    return Message(well_formed(text), names.get(user, ""), user)


def _as_shown(link: re.Match[str]) -> str:
    """A mention is only an account's id, so it goes, with the space after it."""
    kind, target, label = link.groups()
    if kind == "!" and (label or "^" not in target):
        return label or f"@{target}"
    if kind:
        return kind + label if label else "\0"
    return label or target
