"""What mail and chat share: a record is one message, and has an author."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from textmill.corpus.labels import label_key
from textmill.corpus.readers.documents import refuse_without_labels
from textmill.corpus.reading import Reading, Row

NOT_WRITTEN = "notice, attachment or forwarded message"
OTHER_AUTHOR = "not by one of data.authors"


class Message(NamedTuple):
    text: str
    name: str = ""
    address: str = ""
    """An e-mail address or an account's id."""
    skipped: str | None = None

    @property
    def author(self) -> str:
        both = self.name and self.address
        return f"{self.name} <{self.address}>" if both else self.name or self.address


NOTICE = Message("", skipped=NOT_WRITTEN)


def message_rows(messages: Iterable[Message], reading: Reading) -> Iterator[Row]:
    refuse_without_labels(reading, "mail or chat")
    wanted = {label_key(author) for author in reading.settings.data.authors}
    for message in messages:
        skipped = message.skipped
        if message.author and not skipped and message.text.strip():
            reading.authors[message.author] += 1
        if wanted and not skipped:
            names = (message.author, message.name, message.address)
            skipped = OTHER_AUTHOR if wanted.isdisjoint(map(label_key, names)) else None
        yield message.text, None, skipped
