import io
import textwrap
from html import escape

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

from tests.corpus import samples
from tests.corpus.helpers import refusal, skips, texts, write
from textmill.corpus.markup import html_paragraphs
from textmill.schemas import limits


def test_html(tmp_path):
    page = """<html><head><meta charset="windows-1252"><title>Site</title></head><body>
    <nav><ul><li>Home<li>Shop</ul></nav><h1>Caf&eacute; news</h1><!-- draft -->
    <p>It <i>re</i>opens
       on Friday – at last.<script>track("<p>")</script><p hidden>Secret
    <p>Line one<br>line two<div style="display: none">More</div>
    <pre><code>make all</code></pre><table><tr><td>Tea<td>Cake</table><footer>© Us</footer>"""
    path = write(tmp_path / "a.htm", page.encode("cp1252"))
    start = ["Café news", "It reopens on Friday – at last."]
    assert texts(path) == [*start, "Line one", "line two", "Tea", "Cake"]
    assert texts(path, unit="paragraph") == [*start, "Line one\nline two", "Tea", "Cake"]


@given(st.lists(st.text("aé<>&\"'", min_size=1), max_size=5), st.sampled_from(["p", "li", "div"]))
def test_escaped_paragraphs_are_read_back(paragraphs, tag):
    page = "".join(f"<{tag}>\n <b>{escape(text)}</b></{tag}>" for text in paragraphs)
    assert html_paragraphs(page) == paragraphs


def test_markdown(tmp_path):
    content = """\
        +++
        draft = true
        +++
        # The *old* mill

        It stands by the [river][1], and
        turns ~~not~~ all day.[^a] ![A photo](mill.png)

        Round it goes,
        Slow it goes

            indented code

        | Grain | Price |
        | --- | --- |
        1. Run `grind` <kbd>now</kbd>

        [1]: https://example.com
        [^a]: A note.
        """
    assert texts(write(tmp_path / "a.md", textwrap.dedent(content))) == [
        "The old mill",
        "It stands by the river, and turns not all day.",
        "Round it goes,",
        "Slow it goes",
        "Grain",
        "Price",
        "Run grind now",
        "A note.",
    ]


def test_rtf_code_pages_and_emoji(tmp_path):
    content = r"{\rtf1\ansi\ansicpg1251{\info{\author X}}\'e4\'e0 \{\b ok\b0 \u-10179?\u-8704?\par}"
    assert texts(write(tmp_path / "a.doc", content)) == ["да {ok😀"]


def test_subtitles(tmp_path):
    srt = """\
        1
        0:00:01,5 --> 0:00:02,000 X1:10
        {\\an8}<font color="red">Where were you
        last night?</font>
        2
        00:00:03,000 --> 00:00:04,000
        - At home.
        - Alone?

        3
        00:00:05,000 --> 00:00:06,000
        1984
        """
    expected = ["Where were you last night?", "At home.", "Alone?", "1984"]
    assert texts(write(tmp_path / "a.srt", textwrap.dedent(srt))) == expected
    vtt = """\
        WEBVTT
        Kind: captions

        NOTE made by a machine

        STYLE
        ::cue { color: red }

        opening
        00:01.000 --> 00:02.000
        <v Ada>salt<00:01.500><c> &amp; pepper</c>

        00:02.000 --> 00:02.010
        salt &amp; pepper

        00:02.010 --> 00:03.000
        salt &amp; pepper
        to taste
        """
    assert texts(write(tmp_path / "a.vtt", textwrap.dedent(vtt))) == ["salt & pepper", "to taste"]


def test_word_tables_and_tracked_changes(tmp_path):
    document, content = docx.Document(), io.BytesIO()
    paragraph = document.add_paragraph("We ")._element
    changes = {"del": "<w:delText>dis</w:delText>", "ins": "<w:t>agree</w:t>"}
    for change, text in changes.items():
        paragraph.append(parse_xml(f"<w:{change} {nsdecls('w')}><w:r>{text}</w:r></w:{change}>"))
    document.add_table(1, 2).cell(0, 1).text = "In a cell"
    document.sections[0].header.paragraphs[0].text = "Letterhead"
    document.save(content)
    assert texts(write(tmp_path / "a.docx", content.getvalue())) == ["We agree", "In a cell"]


def test_a_locked_book(tmp_path):
    locks = {"META-INF/encryption.xml": '<a><CipherReference URI="OPS/part%200.xhtml"/></a>'}
    assert "DRM" in refusal(write(tmp_path / "a.epub", samples.epub(["One"], **locks)))


def test_pdf_paragraphs_cross_lines_and_pages(tmp_path):
    paragraphs = [
        f"On the {day} day the carts came down from the hills with their loads of grain, and the "
        "miller weighed each sack twice before he let it in, since he trusted nobody at all."
        for day in ("first", "second", "third", "fourth", "last")
    ]
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, 50)]
    lines[:2] = ["On the first day the carts came down from the hi-", "lls " + lines[1][6:]]
    pages = [["The Mill", *lines[n : n + 7], f"Page {n}"] for n in range(0, len(lines), 7)]
    assert texts(write(tmp_path / "a.pdf", samples.pdf_pages(pages))) == paragraphs


def test_a_scanned_pdf_says_so(tmp_path):
    assert "is a scanned PDF" in refusal(write(tmp_path / "a.pdf", samples.pdf_pages([None])))
    write(tmp_path / "b.pdf", samples.pdf_pages([["A typed page."], None]))
    assert texts(tmp_path) == ["A typed page."]
    assert skips(tmp_path) == {"scanned PDF page, with no text layer": 2}


@pytest.mark.parametrize(
    "name", ["page.html", "notes.md", "letter.rtf", "letter.docx", "book.epub", "letter.pdf"]
)
def test_the_limit_on_a_document(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 1000)
    path = write(tmp_path / name, samples.FORMATS[name](["Some more words."] * 100))
    assert "limit of 1,000 characters for a document" in refusal(path)


def test_a_sheet_that_repeats_itself_without_end(tmp_path):
    path = tmp_path / "a.ods"
    assert "limit of 30,000,000 cells" in refusal(write(path, samples.ods(["x"], 6000)))
    assert "more than 200 times" in refusal(write(path, samples.ods(["x" * 50], 1000)))


def test_marks_that_are_not_prose_go(tmp_path):
    page = """<!-- saved from url=(0014)about:internet --><html>
    <h1>Mill<a class="headerlink" href="#mill">¶</a></h1>
    <p>It<sup class="reference">[1]</sup> turns<a epub:type="noteref">2</a>
    <span role="doc-pagebreak">14</span> daily.<video>Not supported</video>
    <div class="highlight"><pre>make all</pre></div><pre>A verse</pre>
    <div role="contentinfo">© Us</div>"""
    assert texts(write(tmp_path / "page", page)) == ["Mill", "It turns daily.", "A verse"]


def test_markdown_that_mentions_a_tag(tmp_path):
    said = ["Set the <title> first.", "Pick a List<String> from the <select> menu.", "Done."]
    content = "# Steps {#steps}\n\n> [!NOTE]\n> " + "\n\n".join(said)
    assert texts(write(tmp_path / "a.md", content)) == ["Steps", *said]


def test_speech_that_looks_like_subtitle_markup(tmp_path):
    said = ["1914--1918 was war", "Go --> there", "-5 degrees"]
    cues = [*said, "<v Ada>Hello</v>\n<v Ben><ruby>漢<rt>kan</rt></ruby></v>"]
    content = "WEBVTT\n" + "".join(f"\n00:01.000 --> 00:02.000\n{cue}\n" for cue in cues)
    assert texts(write(tmp_path / "a.vtt", content)) == [*said, "Hello", "漢"]


def test_a_line_break_from_textedit(tmp_path):
    assert texts(write(tmp_path / "a.rtf", r"{\rtf1\ansi one\uc0\u8232 two}")) == ["one", "two"]


def test_word_page_breaks_hidden_text_and_contents(tmp_path):
    body = """<w:sdt><w:sdtPr><w:docPartObj><w:docPartGallery w:val="Table of Contents"/>
    </w:docPartObj></w:sdtPr><w:sdtContent><w:p><w:r><w:t>Inhalt</w:t></w:r></w:p></w:sdtContent>
    </w:sdt><w:p><w:r><w:t>One</w:t><w:br w:type="page"/></w:r>
    <w:r><w:rPr><w:vanish/></w:rPr><w:t>Hidden</w:t></w:r><w:r><w:ruby>
    <w:rt><w:r><w:t>kan</w:t></w:r></w:rt><w:rubyBase><w:r><w:t>漢</w:t></w:r></w:rubyBase>
    </w:ruby></w:r></w:p>"""
    document = docx.Document()
    document.element.body[:0] = list(parse_xml(f"<w:body {nsdecls('w')}>{body}</w:body>"))
    document.save(tmp_path / "a.docx")
    assert texts(tmp_path / "a.docx") == ["One", "漢"]


@pytest.mark.parametrize(
    "name",
    [
        *("page.html", "letter.rtf", "letter.docx", "book.epub", "letter.pdf"),
        *("sent.mbox", "whatsapp.txt", "telegram.json"),
    ],
)
def test_markup_that_a_reader_sees_stays(tmp_path, name):
    said = ["<p>hi</p>", "Type <br> or &amp;"]
    assert texts(write(tmp_path / name, samples.FORMATS[name](said))) == said


@pytest.mark.parametrize("name", ["notes.md", "talk.vtt", "slack.json"])
def test_markup_is_unescaped_once(tmp_path, name):
    said = ["<p>hi</p>", "Type <br> or &amp;"]
    content = samples.FORMATS[name]([f"a {escape(text)} b" for text in said])
    assert texts(write(tmp_path / name, content)) == [f"a {text} b" for text in said]


def test_a_sentence_that_ends_a_full_line_of_a_pdf(tmp_path):
    first = [
        "The carts came down from the hills with their loads",
        "of grain, and the miller weighed each of the sacks.",
        "He trusted nobody, as he had been cheated before by",
        "a man who had sold him chaff for wheat.",
    ]
    path = write(tmp_path / "a.pdf", samples.pdf([*first, "So it went."]))
    assert texts(path) == [" ".join(first), "So it went."]


@pytest.mark.parametrize(
    "code", ["def f(x):\n\n  y = x\n  return y", "p {\n  color: red;\n}", "$ make all\ndone"]
)
def test_bare_code_goes_and_verse_stays(code):
    verse = "The wheel goes round;\nThe stones (both) grind;\nAnd all is flour;"
    assert html_paragraphs(f"<pre>{code}</pre><pre>{verse}</pre>") == [verse]


@pytest.mark.parametrize("gap", ["\n", "\n\n", "\n \n"])
def test_a_blank_line_inside_a_cue(tmp_path, gap):
    times = "00:00:01,000 --> 00:00:02,000"
    lines = ["1", times, "Wait", "", "for me.", "", "2", times, "", "No.", "", "3", ""]
    assert texts(write(tmp_path / "a.srt", gap.join(lines))) == ["Wait for me.", "No."]


@pytest.mark.parametrize("declared", ["ISO-8859-1", "utf-8", "no-such"])
def test_a_book_in_latin_1(tmp_path, declared):
    text = "Über den Fluss führt eine schöne Brücke, und wir müssen früh hinüber."
    page = f'<?xml version="1.0" encoding="{declared}"?><html><p>{text}</p></html>'
    book = samples.epub(["One"], **{"OPS/part 0.xhtml": page.encode("latin-1")})
    assert texts(write(tmp_path / "a.epub", book)) == [text]
