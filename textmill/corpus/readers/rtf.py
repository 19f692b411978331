"""Rich Text Format."""

from collections.abc import Iterator

from textmill.corpus.readers.decoding import well_formed
from textmill.corpus.readers.documents import document_rows, whole_document
from textmill.corpus.readers.text_files import TextReader
from textmill.corpus.reading import Reading, Row


class RtfReader(TextReader):
    name = "rtf"
    renders = True
    extensions = (".rtf",)

    def recognises(self, head: str, reading: Reading) -> bool:
        return head.lstrip().startswith(r"{\rtf")

    def read_text(self, reading: Reading, blocks: Iterator[str], head: str) -> Iterator[Row]:
        from striprtf.striprtf import rtf_to_text

        rtf = whole_document(blocks, reading)
        bare = rtf.replace("\\\\", "").replace(r"\{", "").replace(r"\}", "")
        try:
            if not self.recognises(head, reading) or bare.count("{") > bare.count("}"):
                raise ValueError("it doesn't start and end as RTF does")
            # RTF spells an emoji as two UTF-16 halves.
            text = well_formed(rtf_to_text(rtf)).replace("\u2028", "\n")  # TextEdit's line break
        except (ValueError, LookupError, TypeError, OverflowError) as error:
            raise reading.error(
                f"is not RTF, or is damaged or cut off ({error}). Save it again."
            ) from None
        # striprtf ends each cell of a table with a bar.
        rows = (row.split("|") if row.endswith("|") else [row] for row in text.split("\n"))
        return document_rows((cell for row in rows for cell in row), reading)
