"""Which files of a folder or archive hold text, given how mail and chat programs lay them out."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from textmill.corpus.reading import EXPORT_FILE

HIDDEN_OR_BACKUP = re.compile(
    r"\..*|~\$.*|#.*#|.*~|.*\.(bak|backup|old|orig|swp|tmp)"
    r"|__macosx|__pycache__|thumbs\.db|desktop\.ini|icon\r|_success|lost\+found",
    re.IGNORECASE | re.DOTALL,
)
# A Maildir keeps its folders, `.Sent` among them, under hidden names beside `cur` and `new`.
_MAILDIR_MESSAGE = re.compile(r"((?:.*?/)?)(\.[^/]+/)?(?:cur|new)/\d{9,}[._][^/.]+\.[^/]*[^/~]")
_DISCARDED_MAIL = re.compile(r"\.(inbox\.)?(trash|deleted|junk|spam)\b", re.IGNORECASE)
_TELEGRAM_FILES = (
    r"(chats/chat_\d+/)?(contacts|css|files|images|js|lists|photos|profile_pictures|stickers"
    r"|video_files|(round_video|voice)_messages)/.*|export_results\.html"
)
# The files that mark a folder as an export, and the paths below it that nobody wrote as text.
_EXPORTS = {
    ("users.json", "channels.json"): r"[^/]*\.json|__uploads/.*",  # Slack
    ("result.json",): _TELEGRAM_FILES,
    ("messages.html",): _TELEGRAM_FILES,
    ("export_results.html",): _TELEGRAM_FILES,
    ("mbox", "table_of_contents"): r"table_of_contents|Info\.plist",  # Apple Mail
    ("_chat.txt",): r"\d{8}-[^/]*",  # WhatsApp on an iPhone
}
# WhatsApp's on Android, and Thunderbird's.
_ATTACHMENT_OR_INDEX = re.compile(r"(DOC|IMG|VID|PTT|AUD|STK)-\d{8}-WA\d+|.*\.msf$")
_PAGE_FILE = (".css", ".js", ".svg")


class File(NamedTuple):
    path: str
    relative: PurePosixPath
    """Below the input's folder, or below the part of a glob that has no wildcard."""
    size: int = 0
    checksum: str | None = None
    named: bool = False
    skipped: str | None = None
    format: str | None = None
    """If its place says more than its name."""
    inside: str = ""
    """For a path that goes on into an archive."""


def sift(files: list[File]) -> list[File]:
    """Without the hidden ones, and with a reason on attachments and indexes."""
    paths = {file.path for file in files}
    marks = {mark for names in _EXPORTS for mark in names}
    unread: dict[str, str] = {}  # a pattern for the paths below each export's folder
    for path in paths:
        name = path.rpartition("/")[2]
        folder = path.removesuffix(name)
        if name in marks:
            for names, pattern in _EXPORTS.items():
                if all(folder + one in paths for one in names):
                    unread[folder] = pattern
        elif message := _message(path):
            unread[message[1]] = r"(\.[^/]+/)?(tmp/.*|dovecot.*|courier.*|maildir.*|subscriptions)"
        elif name.endswith((".html", ".htm")):
            unread[f"{path.rpartition('.')[0]}_files/"] = ".*"  # as a browser saves a page
    has_pages = any(path.endswith((".html", ".htm")) for path in paths)
    kept = []
    for file in files:
        if message := _message(file.path):
            if not _DISCARDED_MAIL.match(message[2] or ""):
                # `cur` and `new` are states of a message, and never classes.
                folders = [part.lstrip(".") for part in file.relative.parts[:-2]]
                relative = PurePosixPath(*folders, file.relative.name)
                kept.append(file._replace(relative=relative, format="mail"))
        elif not any(map(HIDDEN_OR_BACKUP.fullmatch, file.relative.parts)):
            attached = _ATTACHMENT_OR_INDEX.match(file.relative.name)
            if attached or (has_pages and file.path.endswith(_PAGE_FILE)) or _is_in(file, unread):
                file = file._replace(skipped=EXPORT_FILE)
            kept.append(file)
    return kept


def _message(path: str) -> re.Match[str] | None:
    return _MAILDIR_MESSAGE.fullmatch(path) if "cur/" in path or "new/" in path else None


def _is_in(file: File, unread: dict[str, str]) -> bool:
    starts = [0, *(slash.end() for slash in re.finditer("/", file.path))] if unread else []
    return any(
        re.fullmatch(unread[file.path[:start]], file.path[start:])
        for start in starts
        if file.path[:start] in unread
    )
