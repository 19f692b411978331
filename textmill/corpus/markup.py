"""The paragraphs that a reader of an HTML page sees, without its menus and code."""

import re
from collections.abc import Callable, Mapping
from html import unescape


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


_BLOCKS = _tags(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre section summary "
    "table td th tr ul"
)
_UNSEEN = _tags(
    "audio button footer iframe math nav noscript object rp rt script select style svg template "
    "textarea title video xml"
)
# Menus and footers by their role, and the marks for a note, a page or a heading's link.
_UNSEEN_ROLES = _tags("navigation contentinfo doc-noteref doc-pagebreak noteref pagebreak")
_MARKS = {"sup": "reference", "a": "headerlink"}  # by class, as MediaWiki and Sphinx write them
_INLINE = _tags("a b em font html i img span strong u")
_HIDING = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\n\r\f]+")
_BREAK = re.compile(r"<(?:br|BR) ?/?>\n?")
_END_TAG = re.compile(rf"</(?i:({'|'.join(sorted(_BLOCKS | _INLINE))}))>")
_BLOCK_AFTER_A_WORD = re.compile(rf"[\w.,;!?>]<(?i:{'|'.join(sorted(_BLOCKS))})[ >]")
_BARE_AMPERSAND = re.compile(r"&(?![A-Za-z]\w{1,30};|#\d{1,7};|#[xX][\dA-Fa-f]{1,6};)")
_CODE = re.compile(r"^\s*(?:\$|>>>|#include|import) |[{}]\s*$|\w\(|[\w\]] [-+:=]?= |</\w")
_BLANK_LINE = re.compile(r"\n\s*\n")

Attributes = Mapping[str, str]
StandIn = Callable[[str, Attributes], str | None]
"""Given a tag and its attributes, a paragraph to put in that element's place."""


def html_paragraphs(html: str, stand_in: StandIn = lambda tag, attributes: None) -> list[str]:
    from lxml import etree

    parser = etree.HTMLParser(target=_Paragraphs(stand_in), encoding="utf-8", huge_tree=True)
    parser.feed(html.encode(errors="replace") or b" ")
    return parser.close()


def without_markup(text: str) -> str:
    """Help desks export their messages as HTML. A text that only mentions a tag keeps it."""
    if "</" in text and (end := _END_TAG.search(text)):
        is_markup = text.lstrip().startswith("<") or end[1].lower() in ("a", "p", "span")
        is_markup = is_markup or bool(_BLOCK_AFTER_A_WORD.search(text))
        if is_markup and re.search(f"(?i)<{end[1]}[ >]", text):
            return "\n".join(html_paragraphs(text))
    if "<" in text:
        text = _BREAK.sub("\n", text)
    # A bare "&" shows that nothing escaped this text.
    is_escaped = "&" in text and ";" in text and not _BARE_AMPERSAND.search(text)
    return unescape(text) if is_escaped else text


def _is_code(text: str) -> bool:
    """A bare <pre> may as well hold verse or a letter."""
    lines = [line for line in text.split("\n") if line.strip()]
    return 3 * sum(bool(_CODE.search(line)) for line in lines) >= len(lines)


class _Paragraphs:
    """A target for lxml's parser, which then builds no tree."""

    def __init__(self, stand_in: StandIn) -> None:
        self._stand_in = stand_in
        self._found: list[str] = []
        self._pieces: list[str] = []
        self._unseen_depth = self._pre_depth = 0
        self._in_highlight = False  # Pygments and GitHub write code as a bare <pre> in such a <div>

    def start(self, tag: str, attributes: Attributes) -> None:
        if self._unseen_depth or self._is_unseen(tag, attributes):
            self._unseen_depth += 1
        elif (stand_in := self._stand_in(tag, attributes)) is not None:
            self._end_paragraph()
            self._found.append(stand_in)
            self._unseen_depth = 1
        elif tag == "br":
            self._pieces.append("\n")
        elif tag in _BLOCKS:
            self._end_paragraph()
            self._pre_depth += tag == "pre"
        self._in_highlight = tag == "div" and "highlight" in attributes.get("class", "").split()

    def end(self, tag: str) -> None:
        if self._unseen_depth:
            self._unseen_depth -= 1
        elif tag in _BLOCKS:
            self._end_paragraph()
            self._pre_depth -= tag == "pre"

    def data(self, text: str) -> None:
        if not self._unseen_depth:
            self._pieces.append(text if self._pre_depth else text.replace("\n", " "))

    def close(self) -> list[str]:
        self._end_paragraph()
        return self._found

    def _is_unseen(self, tag: str, attributes: Attributes) -> bool:
        if tag in _UNSEEN or (tag == "code" and self._pre_depth):
            return True
        if tag == "pre" and self._in_highlight:
            return True
        return bool(attributes) and bool(
            "hidden" in attributes
            or attributes.get("role") in _UNSEEN_ROLES
            or attributes.get("epub:type") in _UNSEEN_ROLES
            or _MARKS.get(tag) in attributes.get("class", "").split()
            or _HIDING.search(attributes.get("style", ""))
        )

    def _end_paragraph(self) -> None:
        text = "".join(self._pieces).strip()
        self._pieces.clear()
        if self._pre_depth and _is_code(text):
            return
        for paragraph in _BLANK_LINE.split(text) if text else []:
            lines = (_SPACES.sub(" ", line).strip() for line in paragraph.split("\n"))
            self._found.append("\n".join(lines))
