"""Writes the same texts in each format. The readers' benchmark uses it too."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import textwrap
import zipfile
import zlib
from html import escape

import docx
import xlwt
from backports import zstd


def lines(texts):
    return "".join(f"{text}\n" for text in texts).encode()


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def tarred(members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, member in members.items():
            data = member if isinstance(member, bytes) else member.encode()
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return content.getvalue()


def gzipped(content):
    return gzip.compress(content, 6, mtime=0)


def _files(texts):
    return {f"{n:07}.txt": lines(texts[n : n + 20]) for n in range(0, len(texts), 20)}


def html(texts):
    body = "".join(f"<p><span>{escape(text)}</span></p>\n" for text in texts)
    return f"<!doctype html><html><head><title>T</title></head><body>{body}</body></html>".encode()


def rtf(texts):
    body = "".join(rf"\f0 {text}\par" + "\n" for text in texts)
    body = "".join(c if c.isascii() else rf"\u{ord(c)}?" for c in body)
    return (r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Serif;}}" + body + "}").encode()


def srt(texts):
    cues = (f"{n}\n00:00:01,000 --> 00:00:02,500\n{text}\n" for n, text in enumerate(texts, 1))
    return lines(cues)


def vtt(texts):
    return lines(["WEBVTT\n", *(f"00:01.000 --> 00:02.500 line:0\n{text}\n" for text in texts)])


def mail(text, sender="Ada Quill <ada@example.com>", kind="text/plain; charset=utf-8"):
    return f"From: {sender}\nMessage-ID: <1@example.com>\nContent-Type: {kind}\n\n{text}\n"


def mbox(texts):
    below = "\n\nOn 2 May 2026, Ben wrote:\n> Any news?\n> None here.\n\n-- \nAda\n"
    start = "From ada@example.com Sat May  2 10:00:00 2026\n"
    return "".join(start + mail(text + below) for text in texts).encode()


def whatsapp(texts):
    return lines(f"02/05/2026, 10:00 - Ada: {text}" for text in texts)


def telegram(texts):
    messages = [{"id": 1, "type": "message", "from": "Ada", "text": text} for text in texts]
    return json.dumps({"type": "personal_chat", "id": 5, "messages": messages}, indent=1).encode()


def slack(texts):
    about = {"type": "message", "user": "U1", "ts": "1777716000.000100"}
    return json.dumps([about | {"text": text} for text in texts], indent=1).encode()


def word(texts):
    document, content = docx.Document(), io.BytesIO()
    end = document.add_paragraph()
    for text in texts:
        end.insert_paragraph_before(text)
    document.save(content)
    return content.getvalue()


def epub(texts, **more):
    # Stored in reverse, since the spine gives the order.
    starts = range(0, len(texts), 2 + len(texts) // 20)
    chapters = {f"OPS/part {n}.xhtml": html(texts[n : n + starts.step]) for n in reversed(starts)}
    kind = 'media-type="application/xhtml+xml"'
    items = "".join(f'<item id="c{n}" href="part%20{n}.xhtml" {kind}/>' for n in starts)
    spine = "".join(f'<itemref idref="c{n}"/>' for n in starts)
    package = (
        f'<package xmlns="http://www.idpf.org/2007/opf"><manifest>{items}<item id="toc" '
        f'href="toc.xhtml" properties="nav" {kind}/></manifest><spine><itemref idref="toc"/>{spine}'
        "</spine></package>"
    )
    container = '<container><rootfiles><rootfile full-path="OPS/b.opf"/></rootfiles></container>'
    parts = {"META-INF/container.xml": container, "OPS/b.opf": package, "OPS/toc.xhtml": "Contents"}
    return zipped(parts | chapters | more)


def pdf_pages(pages):
    """Each page is a list of lines, or None for an image."""
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b""]
    objects.append(b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>")
    for page in pages:
        drawing = b"500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI"
        if page is not None:
            shown = "".join(f"<{line.encode('cp1252').hex()}> '\n" for line in page)
            drawing = f"BT /F 9 Tf 12 TL 40 780 Td {shown} ET".encode()
        packed = zlib.compress(drawing)
        stream = b"<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream" % (len(packed), packed)
        about = b"/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>"
        objects += [stream, b"<</Type/Page/Parent 2 0 R" + about % (len(objects) + 1)]
    kids = b" ".join(b"%d 0 R" % (5 + 2 * n) for n in range(len(pages)))
    objects[1] = b"<</Type/Pages/Kids[%b]/Count %d>>" % (kids, len(pages))
    content, places = bytearray(b"%PDF-1.4\n"), []
    for number, one in enumerate(objects, 1):
        places.append(b"%010d 00000 n \n" % len(content))
        content += b"%d 0 obj\n%b\nendobj\n" % (number, one)
    size = len(objects) + 1
    table = b"xref\n0 %d\n0000000000 65535 f \n%b" % (size, b"".join(places))
    end = b"trailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (size, len(content))
    return bytes(content) + table + end


def pdf(texts):
    return pdf_pages([texts[n : n + 50] for n in range(0, len(texts), 50)])


def xls(texts):
    workbook, content = xlwt.Workbook(), io.BytesIO()
    for start in range(0, len(texts), 60_000):
        sheet = workbook.add_sheet(f"From {start}")
        for row, text in enumerate(["text", *texts[start : start + 60_000]]):
            sheet.write(row, 0, text)
    workbook.save(content)
    return content.getvalue()


def ods(texts, repeated=1):
    rows = "".join(
        f'<table:table-row table:number-rows-repeated="{repeated}"><table:table-cell '
        f'table:number-columns-repeated="{repeated}" office:value-type="string"><text:p>'
        f"{escape(text)}</text:p></table:table-cell></table:table-row>"
        for text in ["text", *texts]
    )
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {names}><office:body><office:spreadsheet>"
        f'<table:table table:name="A">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "content.xml": content, "META-INF/manifest.xml": "<a/>"})


FORMATS = {
    "lines.txt": lines,
    "lines.txt.bz2": lambda texts: bz2.compress(lines(texts)),
    "lines.txt.xz": lambda texts: lzma.compress(lines(texts), preset=1),
    "lines.txt.zst": lambda texts: zstd.compress(lines(texts)),
    "files.zip": lambda texts: zipped(_files(texts)),
    "files.tar": lambda texts: tarred(_files(texts)),
    "files.tar.gz": lambda texts: gzipped(tarred(_files(texts))),
    "fasttext.txt": lambda texts: lines(f"__label__a {text}" for text in texts),
    "page.html": html,
    "notes.md": lambda texts: lines(f"**{text}**\n" for text in texts),
    "letter.rtf": rtf,
    "film.srt": srt,
    "talk.vtt": vtt,
    "sent.mbox": mbox,
    "whatsapp.txt": whatsapp,
    "telegram.json": telegram,
    "slack.json": slack,
    "pandas.json": lambda texts: json.dumps({"text": dict(enumerate(texts))}).encode(),
    "letter.docx": word,
    "book.epub": epub,
    "letter.pdf": pdf,
    "sheet.xls": xls,
    "sheet.ods": ods,
}
"""By file name. Each text is read back as one record."""


def wrapped(paragraphs, width=70, between="\n\n", **options):
    return between.join(textwrap.fill(one, width, **options) for one in paragraphs) + "\n"
