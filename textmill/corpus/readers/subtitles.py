"""SubRip and WebVTT: a record for each cue, or for each speaker in it."""

import html
import re
from collections.abc import Iterator

from textmill.corpus.readers.documents import document_rows, whole_document
from textmill.corpus.readers.text_files import TextReader
from textmill.corpus.reading import Reading, Row

_START = re.compile(r"\s*(WEBVTT\b|\d+ *\n[\d:,.]{9,} *--> *[\d:,.]{9,})")
_TIME = r"((?:\d+:)?\d\d?:\d\d?)[,.](\d{1,3})"
_TIMING = re.compile(rf"^(?:[ \ufeff]*\d+[ \t]*\n)? *{_TIME} *--> *{_TIME}.*", re.MULTILINE)
_BROKEN_TIMING = re.compile(r"(?m)^(?:[\d:,.]+ *-->|\d\d?:\d\d[:.][\d:,.]* *(?:--|-?\Z))")
_TAG = re.compile(r"<rt>[^<]*|</?[\w:.][^<>]*>|\{\\[^{}]*\}")
_SPEAKER_DASH = re.compile(r"(?:^|\n)(?:[-–](?!\d)|>>) ?")
_GAP = re.compile(r"\n\s*\n(?:\d+\s*\Z)?")  # a last number is that of a cue that was cut off
_VOICE = re.compile(r"<v[ .]")


class SubtitleReader(TextReader):
    name = "subtitles"
    renders = True
    extensions = (".srt", ".vtt")

    def recognises(self, head: str, reading: Reading) -> bool:
        return bool(_START.match(head))

    def read_text(self, reading: Reading, blocks: Iterator[str], head: str) -> Iterator[Row]:
        import webvtt

        text = whole_document(blocks, reading)
        for found in _BROKEN_TIMING.finditer(text):
            if not _TIMING.match(text, found.start()):
                line = text.count("\n", 0, found.start()) + 1
                raise reading.error("a cue's times are damaged or cut off. Mend the line.", line)
        if not head.lstrip().startswith("WEBVTT"):  # where a blank line does end a cue
            text = _GAP.sub("\n", text)
        # SubRip is WebVTT with decimal commas and no heading. Only the order of cues matters here.
        # webvtt would drop a line of speech that holds an arrow.
        text, cues = _TIMING.subn("\0", text.replace("\0", ""))
        text = text.replace("-->", "--&gt;").replace("\0", "\n00:00.000 --> 00:01.000")
        if not cues and not self.recognises(head, reading):
            raise reading.error("has no cues, so it is not SubRip or WebVTT. Check the file.")
        captions = webvtt.from_string(f"WEBVTT\n\n{text}").captions
        return document_rows(_speeches(caption.lines for caption in captions), reading)


def _with_voices_dashed(cue: list[str]) -> list[str]:
    text = "\n".join(cue)
    return _VOICE.sub(r"\n- \g<0>", text).split("\n") if len(_VOICE.findall(text)) > 1 else cue


def _speeches(cues: Iterator[list[str]]) -> Iterator[str]:
    shown, rolling = "", False
    for cue in map(_with_voices_dashed, cues):
        rolling = rolling or any("<c>" in line for line in cue)
        lines = [text for line in cue if (text := html.unescape(_TAG.sub("", line)).strip())]
        # Automatic captions scroll, so a cue starts with the last line of the one before.
        is_repeat = lines[:1] == [shown] and (rolling or len(lines) > 1)
        shown = lines[-1] if lines else shown
        for speech in _SPEAKER_DASH.split("\n".join(lines[is_repeat:])):
            yield speech.replace("\n", " ")
