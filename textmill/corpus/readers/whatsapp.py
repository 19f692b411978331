"""WhatsApp's exported chats, from Android and iPhone."""

import re
from collections.abc import Iterable, Iterator

from textmill.corpus.readers.decoding import split_lines
from textmill.corpus.readers.messages import NOTICE, Message, message_rows
from textmill.corpus.readers.text_files import TextReader
from textmill.corpus.reading import Reading, Row

_DATE = r"\d{1,4}\u200f?[./-] ?\d{1,2}\u200f?[./-] ?\d{1,4}\.?[,،]?\s"
_HALF = r"[^\W\d][^\d:\]\n-]{0,14}?"  # AM, p. m., 오전, or a word such as "à"
_TIME = rf"(?:{_HALF}\s?)?\d{{1,2}}[:.]\d\d"
_STAMP = re.compile(
    rf"[\u200e\u200f]?(?:\[(?:{_DATE}{_TIME}(?:[:.]\d\d)?(?:\s?{_HALF})?"
    rf"|{_TIME}(?:\s?{_HALF})?, {_DATE[:-2]})\]|{_DATE}{_TIME}(?:\s?{_HALF})? [-–]) "
)
_SAID = re.compile(r'([^:"“\n]{1,80}):(?: |$)(.*)', re.DOTALL)
_EDITED = re.compile(
    r" ?(?:\u200e<[^<>\n]+>|<[^<>\n]* (?:edited|bearbeitet|modifié|editó este mensaje|editada"
    r"|modificato|bewerkt)\.?>)$"
)
# An iPhone starts its own words with a direction mark. Android's are known only by what they say.
_ANDROID_NOTICES = (
    "This message was deleted|You deleted this message|Missed (?:voice|video) call",
    "Waiting for this message|live location shared",
    "Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht",
    "Verpasster (?:Sprach|Video)anruf",
    "Ce message a été supprimé|Vous avez supprimé ce message|Appel (?:vocal|vidéo) manqué",
    "Se eliminó este mensaje|Eliminaste este mensaje|(?:Ll|Videoll)amada perdida",
    "Mensagem apagada|Esta mensagem foi apagada|Você apagou esta mensagem",
    "Chamada de (?:voz|vídeo) perdida",
    "Questo messaggio è stato eliminato|Hai eliminato questo messaggio",
    "(?:Chiamata vocale|Videochiamata) persa",
    "Dit bericht is verwijderd|Je hebt dit bericht verwijderd",
)
_NOT_TYPED = re.compile(
    r"[\u200e\u200f](?!\S*[\u0590-\u06ff]).*|.*\u200e<[^<>]+>|.*\u200e\w+ omitted|<[^<>\n]+>|null"
    rf"|(?:{'|'.join(_ANDROID_NOTICES)})\.?|POLL:\n.*|(?:live )?location: http.*"
    r"|\w+ ?: https://maps\.google\.com/\?q=[-\d.,]+",
    re.DOTALL,
)
_ATTACHMENT = re.compile(
    r"\u200e?(?:(?:[A-Z]{3}-\d{8}-WA\d+\S*|.+\.vcf) \([^()\n]+\)|.+ \(file attached\)"
    r"|<Media omitted>)(?:\n|$)"
)
# On an iPhone, a caption or a document's name stands before the attachment.
_AFTER_A_CAPTION = re.compile(r" \u200e(?:<[^<>:\n]+: [^<>\n]+>|\w+ omitted)$")
_DOCUMENT = re.compile(r".+\.[A-Za-z]\w{1,3}(?: • .*)?")
_LOG_LEVEL = re.compile(r"\b(DEBUG|INFO|NOTICE|WARN|WARNING|ERROR)\b")


class WhatsAppReader(TextReader):
    name = "whatsapp"
    renders = True

    def recognises(self, head: str, reading: Reading) -> bool:
        """A diary or a log has such dates too, but no authors."""
        if not _STAMP.match(head.lstrip()):
            return False
        entries = list(_entries(head[:20_000].split("\n")))
        names = [said[1] for entry in entries if (said := _SAID.match(entry))]
        return 3 * len(names) >= len(entries) and not any(map(_LOG_LEVEL.search, names))

    def read_text(self, reading: Reading, blocks: Iterator[str], head: str) -> Iterator[Row]:
        return message_rows(map(_message, _entries(split_lines(blocks, reading))), reading)


def _entries(lines: Iterable[str]) -> Iterator[str]:
    """What follows each time stamp, up to the next."""
    held: list[str] = []
    for line in lines:
        if stamp := _STAMP.match(line):
            if held:
                yield "\n".join(held)
            held = [line[stamp.end() :]]
        elif held:
            held.append(line)
    if held:
        yield "\n".join(held)


def _message(entry: str) -> Message:
    if not (said := _SAID.match(entry)):
        return NOTICE
    text = said[2].strip()
    if "\u200e" in text and (attachment := _AFTER_A_CAPTION.search(text)):
        text = text[: attachment.start()]
        if _DOCUMENT.fullmatch(text):
            return NOTICE
    elif "<" in text and not text.startswith(("<", "\u200e<")):
        text = _EDITED.sub("", text)
    if attachment := _ATTACHMENT.match(text):
        text = text[attachment.end() :] or "null"  # a caption may follow
    if _NOT_TYPED.fullmatch(text):
        return NOTICE
    return Message(text, said[1].strip("\u200e\u202a\u202c\u202f~ "))
