"""Markdown, as GitHub renders it, without its front matter and code blocks."""

import re
from collections.abc import Iterator

from textmill.corpus.markup import Attributes, html_paragraphs
from textmill.corpus.readers.documents import document_rows, whole_document
from textmill.corpus.readers.text_files import TextReader
from textmill.corpus.readers.wrapping import NARROWEST
from textmill.corpus.reading import Reading, Row

_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n(?=[\w#])(?:.*\n){0,200}?\1 *(\n|$)")
_PARAGRAPH = re.compile(r"^<p>(?:(?!^<p>).)*?</p>$", re.MULTILINE | re.DOTALL)

_BARE_TAG = re.compile(r"<(?!(?i:br|hr|wbr|p|li|td|tr|center)>)([A-Za-z][\w-]*)>")
_ALERT_OR_ANCHOR = re.compile(r"(?<=<blockquote>\n<p>)\[![A-Za-z]+\]\s*| \{#[\w-]+\}(?=</h\d>)")


class MarkdownReader(TextReader):
    name = "markdown"
    renders = True
    extensions = (".md", ".markdown")

    def read_text(self, reading: Reading, blocks: Iterator[str], head: str) -> Iterator[Row]:
        import cmarkgfm

        text = whole_document(blocks, reading)
        if (matter := _FRONT_MATTER.match(text)) and re.search(r"(?m)^\w+(:| =)", matter[0]):
            text = text[matter.end() :]
        # "Unsafe" keeps inline HTML, whose text is wanted. The result is never shown as a page.
        options = cmarkgfm.Options.CMARK_OPT_UNSAFE | cmarkgfm.Options.CMARK_OPT_FOOTNOTES
        extensions = ["table", "strikethrough", "tasklist"]
        html = cmarkgfm.markdown_to_html_with_extensions(text, options, extensions)
        html = _PARAGRAPH.sub(_verse_in_lines, _with_mentioned_tags(_ALERT_OR_ANCHOR.sub("", html)))
        return document_rows(html_paragraphs(html, _without_footnote_links), reading)


def _with_mentioned_tags(html: str) -> str:
    """A tag that nothing closes is text. A `<title>` would otherwise hide all that follows."""
    closed = set(re.findall(r"</([\w-]+)", html.lower()))
    return _BARE_TAG.sub(lambda tag: tag[0] if tag[1].lower() in closed else f"&lt;{tag[1]}>", html)


def _verse_in_lines(paragraph: re.Match[str]) -> str:
    """Markdown joins a paragraph's lines. Those that no wrapping broke are kept apart."""
    lines = paragraph[0].replace("<br />\n", "<br />").split("\n")
    mid_sentence = any(line[:1].islower() for line in lines[1:])
    is_long = any(len(line) > NARROWEST and line[-1] not in ".!?,;" for line in lines[:-1])
    return " ".join(lines) if mid_sentence or is_long else "<br />".join(lines)


def _without_footnote_links(tag: str, attributes: Attributes) -> str | None:
    return "" if attributes.get("class", "").startswith("footnote-") else None
